"""Each hospital in turn, scored by a model fitted to the others."""

from dataclasses import replace
from functools import partial

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.metrics.intervals import Figure
from cardiorisk.resampling.crossvalidation import refitted_risks
from cardiorisk.resampling.plans import Split, SplitPlan
from cardiorisk.studies.context import Analysis, StudyContext
from cardiorisk.studies.sections.subgroups import GroupFigures, group_figures

MOST_HELD_OUT = 20  # the largest; each takes a fit


class HospitalsHeldOut(TypedDict):
    sites: list[GroupFigures]
    mean_auroc: float | None
    mean_brier: float | None


def hospitals_held_out(study: StudyContext) -> Analysis[HospitalsHeldOut | None]:
    training, name = study.training, study.saved.name
    site, groups = training.sample.site, training.sample.group_codes
    if site is None or study.cohort.site is None:
        return Analysis.known(None)
    labels, sizes = study.cohort.site.cat.categories, np.bincount(site)
    largest = np.argsort(-sizes, kind="stable")[:MOST_HELD_OUT]
    splits = {
        str(labels[at]): Split(
            test=np.flatnonzero(site == at),
            train=np.flatnonzero(~np.isin(groups, groups[site == at])),
        )
        for at in sorted(largest[sizes[largest] >= SMALLEST_CELL])
    }

    def summarise(results: list[np.ndarray | None]) -> HospitalsHeldOut:
        rows = []
        for (label, split), risk in zip(splits.items(), results, strict=True):
            if risk is not None:
                held = replace(SplitPlan([split]).held_out(training), risks={name: risk})
                rows.append(group_figures(label, held, name, study.config.threshold))
        return HospitalsHeldOut(
            sites=rows,
            mean_auroc=_mean([row["auroc"] for row in rows]),
            mean_brier=_mean([row["brier"] for row in rows]),
        )

    return Analysis(
        [partial(refitted_risks, study.saved, each) for each in splits.values()], summarise
    )


def _mean(figures: list[Figure]) -> float | None:
    values = [each["value"] for each in figures if each["value"] is not None]
    return float(np.mean(values)) if values else None
