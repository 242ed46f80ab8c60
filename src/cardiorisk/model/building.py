"""From a fitted method to a model whose file is known to give the same risks."""

import math

import numpy as np

from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.numerics import expit
from cardiorisk.common.patterns import table_digest
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.common.version import __version__
from cardiorisk.metrics.intervals import Figure
from cardiorisk.model.format import from_json, to_json
from cardiorisk.model.model import Model
from cardiorisk.model.specification import CalibrationLine, ColumnProfile, Origin, Specification
from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.pipeline import Pipeline

ROWS_CHECKED = 2000  # enough to show a fault in saving, and quick for any cohort
SAME_RISK = 1e-9  # only the order of additions may differ


def build_model(
    cohort: Cohort,
    name: str,
    pipeline: Pipeline,
    rule_out: float,
    guide: Additive | None,
    line: tuple[np.ndarray, np.ndarray] | None,
    metrics: dict[str, Figure],
) -> Model:
    columns, X = cohort.codebook.columns, cohort.matrix
    origin = Origin(
        name=cohort.name,
        population=cohort.population,
        setting=cohort.setting,
        patients=cohort.patients,
        events=cohort.events,
        prevalence=cohort.events / cohort.patients,
        sites=1 if cohort.site is None else cohort.site.nunique(),
        as_is=bool(cohort.options.get("as_is")),
        digest=table_digest(X),
        public_rows=cohort.public_patients,
        profiles=[_profile(column, values) for column, values in zip(columns, X.T, strict=True)],
        held_out={metric: dict(figure) for metric, figure in metrics.items()},  # type: ignore[arg-type]
    )
    specification = Specification(
        made_by=f"cardiorisk {__version__}",
        method=name,
        codebook=cohort.codebook,
        origin=origin,
        steps=list(pipeline.steps),  # type: ignore[arg-type]
        rule_out=rule_out,
        guide=guide,
        held_out_line=line
        and CalibrationLine(intercept=line[0][0], slope=line[0][1], covariance=line[1]),
    )
    model = Model(from_json(to_json(specification).encode()))
    rows = X[:: 1 + len(X) // ROWS_CHECKED]
    gap = np.abs(expit(model.log_odds(rows)) - pipeline.risk(rows)).max()
    if not gap < SAME_RISK:
        raise RuntimeError(f"The saved {name} model differs from the fitted one by {gap:g}.")
    return model


def _profile(column: Column, values: np.ndarray) -> ColumnProfile:
    values = values[~np.isnan(values)]
    if not len(values):
        return ColumnProfile(measured=0)
    if not column.is_measurement:
        counts = np.bincount(values.astype(int), minlength=len(column.choices))
        return ColumnProfile(
            measured=len(values), rare=np.flatnonzero(counts < SMALLEST_CELL).tolist()
        )
    lowest, low, high, highest = np.quantile(values, [0.005, 0.1, 0.9, 0.995])
    digits = 1 - math.floor(math.log10(max(highest - lowest, abs(highest) / 100, 1e-9)))
    step = 10.0**-digits
    return ColumnProfile(
        measured=len(values),
        range=(
            round(math.floor(lowest / step) * step, digits),
            round(math.ceil(highest / step) * step, digits),
        ),
        middle=(round(low, digits), round(high, digits)),
    )
