"""A recipe's figures as one row of papers.json, with the measured reasons for their gaps."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.wording import listed
from cardiorisk.metrics.classification import Confusion, confusion
from cardiorisk.metrics.curves import RocCurves, roc_and_precision
from cardiorisk.metrics.discrimination import concordance_by_fold
from cardiorisk.metrics.intervals import Figure
from cardiorisk.papers.recipes import Experiment, Recipe
from cardiorisk.papers.replication import PAPERS_THRESHOLD, Replication, Run, published_file

FAULTS = {"repeated-rows": "repeated rows", "filled-values": "values filled in from the outcome"}
FAULTY_SHARE = 0.02  # of the patients; a rarer fault cannot move an accuracy much
ROUNDING = 0.0005  # of a published accuracy
NOTABLE = 0.01  # a smaller gap in accuracy, or share of rows, is not worth explaining
BEYOND_LUCK = 0.05  # above the best seed, a figure needs another cause than the split


class Spread(TypedDict):
    low: float
    high: float
    sd: float


class PaperRow(TypedDict):
    paper: str
    dataset: str
    method: str
    published: float | None
    replicated: float
    held_out: float | None
    held_out_interval: Figure
    seeds: int
    spread: Spread
    without_peeking: float | None
    on_audited: float | None
    confusion: Confusion  # this and the next two are of the first seed
    auroc: float
    curves: RocCurves | None
    chosen: dict[str, float]  # by column, the share of seeds that kept it
    history: list[float]
    note: str


def faults(cohort: Cohort) -> list[str]:
    many = FAULTY_SHARE * cohort.patients
    return [
        FAULTS[each.code] for each in cohort.findings if each.code in FAULTS and each.rows > many
    ]


def _mean(runs: list[Run]) -> float | None:
    return float(np.mean([run.accuracy for run in runs])) if runs else None


def paper_row(
    paper: str, experiment: Experiment, recipe: Recipe, cohort: Cohort, measured: Replication
) -> PaperRow:
    runs, first = measured.runs, measured.runs[0]
    accuracies, names = [run.accuracy for run in runs], published_file(experiment)[1]
    searches = [run.details for run in runs if recipe.peeks]
    picks = Counter(at for each in searches for at in each["chosen"])
    histories = [each["history"] for each in searches if "history" in each]
    row = PaperRow(
        paper=paper,
        dataset=experiment.dataset,
        method=recipe.method.name,
        published=recipe.published,
        replicated=float(np.mean(accuracies)) if experiment.seed is None else accuracies[0],
        held_out=measured.held_out["value"],
        held_out_interval=measured.held_out,
        seeds=len(runs),
        spread=Spread(
            low=min(accuracies), high=max(accuracies), sd=float(np.std(accuracies, ddof=1))
        ),
        without_peeking=_mean(measured.without_peeking),
        on_audited=_mean(measured.on_audited),
        confusion=confusion(first.held, first.risk >= PAPERS_THRESHOLD),
        auroc=concordance_by_fold(first.held, first.risk).value,
        curves=roc_and_precision(first.held, first.risk),
        chosen={names[at]: picks[at] / len(runs) for at in sorted(picks)},
        history=np.mean(histories, axis=0).tolist() if histories else [],
        note="",
    )
    row["note"] = " ".join([*_against_published(row, first), *_against_held_out(row, runs, cohort)])
    return row


def _against_published(row: PaperRow, first: Run) -> Iterator[str]:
    published, low, high = row["published"], row["spread"]["low"], row["spread"]["high"]
    if published is None:
        yield f"No published figure; {row['seeds']} seeds give {low:.1%} to {high:.1%}."
        return
    side = "above" if published > high else "below"
    if low - ROUNDING <= published <= high + ROUNDING:
        side = "within"
    elif low - NOTABLE < published < high + NOTABLE:
        side = f"just {side}"
    yield f"The published figure lies {side} the {low:.1%} to {high:.1%} of {row['seeds']} seeds."
    if published > high + BEYOND_LUCK:
        yield (
            "Scored on the whole file, training rows too, this model gets "
            f"{first.accuracy_on_file:.1%}."
        )


def _against_held_out(row: PaperRow, runs: list[Run], cohort: Cohort) -> Iterator[str]:
    mean = fair = float(np.mean([run.accuracy for run in runs]))
    if row["without_peeking"] is not None:
        fair = row["without_peeking"]
        yield (
            f"Choosing features without the test patients gives {fair:.1%} on average, against "
            f"{mean:.1%}."
        )
    if row["on_audited"] is not None:
        fair, twins = row["on_audited"], np.mean([run.twins for run in runs])
        copies = f", so {twins:.0%} of test rows have a copy in training" if twins > NOTABLE else ""
        yield (
            f"The file has {listed(faults(cohort))}{copies}. On its {cohort.patients} audited "
            f"patients the same protocol gives {fair:.1%}."
        )
    held_out = row["held_out_interval"]
    value, low, high = held_out["value"] or 0, held_out["low"] or 0, held_out["high"] or 0
    if abs(fair - value) > NOTABLE:
        yield (
            "The held-out figure is of the tuned method on clinical fields, with every patient "
            f"tested; its 95% interval, {low:.1%} to {high:.1%}, "
            f"{'covers' if low <= fair <= high else 'does not cover'} {fair:.1%}."
        )
