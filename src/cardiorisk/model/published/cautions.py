"""The warnings that go with an equation's risks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from cardiorisk.clinical.equations.estimates import single
from cardiorisk.clinical.equations.formulas import positions, range_of
from cardiorisk.clinical.equations.population import cautions
from cardiorisk.common.numerics import expit, logit, rows_by_pattern
from cardiorisk.common.risk_wording import span_text
from cardiorisk.common.wording import listed
from cardiorisk.model.published.scoring import Scored

Caution = tuple[np.ndarray, str]  # some rows, and what is said of them all


def warnings_by_row(scored: Scored, of_reading: Mapping[int, list[str]]) -> dict[int, list[str]]:
    found = defaultdict(list, {row: list(each) for row, each in of_reading.items()})
    for source in (_ranges, _beyond_the_charts, _assumed_answers, _overlapping_tests, _updated):
        for rows, text in source(scored):
            for row in rows.tolist():
                found[row].append(text)
    return found


def _ranges(scored: Scored) -> Iterator[Caution]:
    columns = scored.specification.codebook.columns
    is_answer = np.array([not each.is_measurement for each in columns])
    rows = np.flatnonzero(scored.ends[:, 0] < scored.ends[:, 1])
    for unknown, alike in rows_by_pattern(scored.is_wanted[rows] & is_answer):
        needed = "; ".join(columns[at].label for at in np.flatnonzero(unknown))
        yield rows[alike], f"Only a range can be given. For one figure, answer: {needed}."


def _beyond_the_charts(scored: Scored) -> Iterator[Caution]:
    for each in cautions(scored.equation, scored.X, scored.estimates):
        yield each.rows, f"{scored.specification.labels[each.input]}: {each.reason}."


def _assumed_answers(scored: Scored) -> Iterator[Caution]:
    """Each answer that was not given, where another would change the risk."""
    for at in positions(scored.equation, [each.input for each in scored.equation.unless_given]):
        column = scored.specification.codebook.columns[at]
        is_assumed = np.isnan(scored.given[:, at]) & ~np.isnan(scored.X[:, at] + scored.risk)
        rows = np.flatnonzero(is_assumed)
        ends = _ends_without(scored, rows, at)
        matters = np.isnan(single(ends))
        if not matters.any():
            continue
        # To a hundredth of a point, few patients have a text of their own.
        cases = np.column_stack([scored.X[rows, at], ends.round(4)])[matters]
        distinct, index = np.unique(cases, axis=0, return_inverse=True)
        groups = np.split(rows[matters][index.argsort()], np.bincount(index).cumsum()[:-1])
        for alike, (value, low, high) in zip(groups, distinct.tolist(), strict=True):
            assumed = f"{column.label} is not given, and counts as {column.show(value)}."
            span = span_text(low, high, fine=True)
            yield alike, f"{assumed} Over its possible answers the risk is {span}."


def _ends_without(scored: Scored, rows: np.ndarray, at: int) -> np.ndarray:
    """These patients' risks by their own forms, over the possible answers of one input."""
    X, ends = scored.X[rows], np.empty((len(rows), 2))
    X[:, at] = np.nan
    for number, form in enumerate(scored.equation.forms):
        own = scored.form[rows] == number
        ends[own] = range_of(scored.equation, form.risk, X[own])
    return expit(scored.specification.recalibrate(logit(ends) + scored.results.shift[rows, None]))


def _overlapping_tests(scored: Scored) -> Iterator[Caution]:
    """Results that disagree, and those that are set aside."""
    labels = np.array([test.label for test in scored.equation.tests.values()], dtype=object)
    log_ratios, counted = scored.results
    several = np.flatnonzero((log_ratios != 0).sum(axis=1) > 1)
    masks = np.hstack([log_ratios[several] > 0, log_ratios[several] < 0, counted[several]])
    for pattern, alike in rows_by_pattern(masks):
        positive, negative, counts = pattern.reshape(3, -1)
        if positive.any() and negative.any():
            sides = f"{listed(labels[positive])} positive, and {listed(labels[negative])} negative"
            yield several[alike], f"The tests disagree: {sides}."
        if (aside := (positive | negative) & ~counts).any():
            choice = f"{listed(labels[counts])} and not {listed(labels[aside])}"
            yield several[alike], f"Tests overlap, so the risk counts {choice}."


def _updated(scored: Scored) -> Iterator[Caution]:
    if scored.equation.pathway:
        yield np.flatnonzero(scored.results.counted.any(axis=1)), scored.equation.pathway.caveat
