"""Which methods a study compares, and which of them it may save."""

from collections.abc import Sequence

from cardiorisk.clinical.guidelines import GUIDELINES, applicable
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.errors import InputError
from cardiorisk.methods import registry
from cardiorisk.methods.registry import RECOMMENDED
from cardiorisk.predictors.guidelines import guideline_steps
from cardiorisk.selection import ExhaustiveSelector


def savable(names: list[str]) -> list[str]:
    return [name for name in names if name not in GUIDELINES and not registry.holds_rows(name)]


def chosen_methods(
    cohort: Cohort, methods: str | Sequence[str] | None, save: str | None
) -> tuple[list[str], list[str]]:
    """The names, and a note on each that was added or left out."""
    fields, notes = cohort.codebook.fields, []
    scores = applicable(fields, cohort.setting)
    sets = {"default": [*registry.DEFAULT, *scores], "all": [*registry.EVERY, *scores]}
    asked = registry.parse_names("default" if methods is None else methods)
    names = list(dict.fromkeys(each for name in asked for each in sets.get(name, [name])))
    if not names:
        raise InputError("--methods names no method.")
    if save and save not in names:
        names.append(save)
    for name in list(names):
        try:
            if registry.split_name(name)[0] == "exhaustive":
                ExhaustiveSelector().planned(len(fields))
            if name in GUIDELINES:
                guideline_steps(GUIDELINES[name], fields, cohort.matrix[:0])
        except InputError as error:
            if name in (*asked, save):
                raise
            names.remove(name)
            notes.append(f"{name} is left out. {error}")
    if not save and not savable(names):
        names.append(RECOMMENDED)
        notes.append(
            f"{RECOMMENDED} is added, to be the saved model: a guideline score, or a model that "
            "embeds patients' rows, is saved only when --save names it."
        )
    return names, notes
