"""Each hospital in turn, scored by a model fitted to the others, and by one that had seen it."""

from dataclasses import replace
from functools import partial

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.metrics.intervals import Figure
from cardiorisk.resampling.crossvalidation import refitted_risks
from cardiorisk.resampling.plans import Split, SplitPlan
from cardiorisk.studies.context import Analysis, StudyContext
from cardiorisk.studies.sections.groups import site_groups
from cardiorisk.studies.sections.subgroups import GroupFigures, group_figures

MOST_HELD_OUT = 20  # the largest; each takes a fit


class HospitalFigures(GroupFigures):
    # Of the same patients in the cross-validation, where their hospital's others were trained on.
    auroc_seen: Figure
    brier_seen: Figure


class HospitalsHeldOut(TypedDict):
    """Every mean gives each hospital the same weight, so it is not the study's pooled figure."""

    sites: list[HospitalFigures]
    mean_auroc: float | None
    lowest_auroc: float | None
    highest_auroc: float | None
    mean_auroc_seen: float | None
    mean_brier: float | None
    mean_brier_seen: float | None


def hospitals_held_out(study: StudyContext) -> Analysis[HospitalsHeldOut | None]:
    if (sites := site_groups(study.cohort)) is None:
        return Analysis.known(None)
    training, name, threshold = study.training, study.saved.name, study.threshold.risk
    groups = training.sample.group_codes
    largest = np.argsort(-np.bincount(sites.codes), kind="stable")[:MOST_HELD_OUT]
    splits = {
        sites.labels[at]: Split(
            test=np.flatnonzero(sites.codes == at),
            train=np.flatnonzero(~np.isin(groups, groups[sites.codes == at])),
        )
        for at in sorted(largest)
    }

    def figures(label: str, split: Split, risk: np.ndarray) -> HospitalFigures:
        away = replace(SplitPlan([split]).held_out(training), risks={name: risk})
        at_home = study.held.where(np.isin(study.held.patient, split.test))
        seen = group_figures(label, at_home, name, threshold)
        return {
            **group_figures(label, away, name, threshold),
            "auroc_seen": seen["auroc"],
            "brier_seen": seen["brier"],
        }

    def summarise(results: list[np.ndarray | None]) -> HospitalsHeldOut:
        pairs = zip(splits.items(), results, strict=True)
        return _summary([figures(*each, risk) for each, risk in pairs if risk is not None])

    return Analysis(
        [partial(refitted_risks, study.saved, each) for each in splits.values()], summarise
    )


def _summary(rows: list[HospitalFigures]) -> HospitalsHeldOut:
    aurocs = _values([row["auroc"] for row in rows])
    return HospitalsHeldOut(
        sites=rows,
        mean_auroc=_mean([row["auroc"] for row in rows]),
        lowest_auroc=min(aurocs, default=None),
        highest_auroc=max(aurocs, default=None),
        mean_auroc_seen=_mean([row["auroc_seen"] for row in rows]),
        mean_brier=_mean([row["brier"] for row in rows]),
        mean_brier_seen=_mean([row["brier_seen"] for row in rows]),
    )


def _values(figures: list[Figure]) -> list[float]:
    return [each["value"] for each in figures if each["value"] is not None]


def _mean(figures: list[Figure]) -> float | None:
    values = _values(figures)
    return float(np.mean(values)) if values else None
