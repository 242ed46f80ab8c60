"""What the model file of a published equation holds."""

from dataclasses import replace
from typing import Self

from pydantic import model_validator

from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.outcome_meaning import OutcomeMeaning
from cardiorisk.common.version import __version__
from cardiorisk.model.specification import Origin, Specification
from cardiorisk.model.threshold import EVEN, Threshold
from cardiorisk.predictors.base import require
from cardiorisk.predictors.published import CheckedEquation


class PublishedSpecification(Specification):
    """Its origin has no patients of ours, and so no held-out figures."""

    equation: CheckedEquation

    @classmethod
    def of(cls, equation: PublishedEquation) -> Self:
        columns = [_column(equation, name) for name in equation.input_names]
        origin = Origin.model_construct(
            name=equation.label,
            population=equation.population,
            setting="unstated",
            prevalence=equation.prevalence,
        )
        # The equation has been checked, and checking it again would slow every prediction.
        return cls.model_construct(
            made_by=f"cardiorisk {__version__}",
            method=equation.name,
            codebook=Codebook.model_construct(columns=columns, outcome=equation.outcome),
            origin=origin,
            equation=equation,
            threshold=_threshold(equation),
        )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        columns = [(each.name, each.categories) for each in self.codebook.columns]
        inputs = [(name, self.equation.categories(name)) for name in self.equation.input_names]
        require(dict(columns) == dict(inputs), "the columns are not the equation's inputs")
        # A later release may list the fields in another order.
        self.codebook.columns.sort(key=lambda each: self.equation.input_names.index(each.name))
        return self

    @property
    def labels(self) -> dict[str, str]:
        variables = {name: each.label or name for name, each in self.equation.variables.items()}
        return variables | super().labels

    @property
    def meaning(self) -> OutcomeMeaning:
        """The equation says whether its outcome is still to come, whatever its words are."""
        meaning = super().meaning
        if self.equation.years is None or meaning.is_future:
            return meaning
        return replace(meaning, predicate="will have it", is_future=True)


def _column(equation: PublishedEquation, name: str) -> Column:
    if name in FIELDS:
        return Column.of_field(name)
    own = equation.inputs[name]
    if own.categories == ["no", "yes"]:
        return Column(name=name, source=name, kind="flag")
    if own.categories:
        return Column(name=name, source=name, kind="category", categories=own.categories)
    return Column(name=name, source=name, kind="number", unit=own.unit)


def _threshold(equation: PublishedEquation) -> Threshold:
    """Where its first guideline's upper half of the bands begins, which is where it acts."""
    for bands in equation.bands:
        if not bands.outcome and not bands.when:
            level = bands.levels[(len(bands.levels) - 2) // 2]
            return Threshold(risk=level.below or level.at_most or EVEN, rule="band")
    return Threshold()
