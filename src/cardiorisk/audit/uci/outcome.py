"""Holding a copy's outcome against the diagnoses in the source."""

from collections.abc import Mapping

import numpy as np

from cardiorisk.audit.outcome_values import outcome_keys
from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.public import public_patients
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import counted, listed
from cardiorisk.data.builtin import HOSPITALS
from cardiorisk.tables.cells import Cells

MAX_OUTCOME_VALUES = 6  # the source has five grades, and a copy may add one code
# An unnamed column is taken for the outcome only if enough rows agree nearly always.
MIN_ROWS_TO_FIND = 10
MIN_AGREEMENT_TO_FIND = 0.9
# A column that is known to be the outcome may have more errors and still be the diagnosis.
MIN_AGREEMENT_TO_PROVE = 0.85
MIN_ROWS_TO_OVERRULE = 4  # fewer could all be edits
MAX_EDITED_SHARE = 0.05  # so few changed outcomes must not change what a rare grade means
# A hospital's codes are reversed if, among enough of its rows, all but a few typos differ.
MIN_SITE_ROWS = 20
REVERSED_SHARE, FAITHFUL_SHARE = 0.95, 0.05


def column_following_diagnosis(candidates: Mapping[str, Cells], links: Links) -> str:
    """The header whose values best follow the source's diagnosis, or '' if none does."""
    agreement = {header: _agreement(cells, links) for header, cells in candidates.items()}
    if agreement and max(agreement.values()) > MIN_AGREEMENT_TO_FIND:
        return max(agreement, key=agreement.__getitem__)
    return ""


def _cross_table(cells: Cells, links: Links) -> np.ndarray:
    """For each distinct cell, how many of its linked rows the source calls healthy and sick."""
    counts = np.zeros((len(cells.distinct), 2))
    sick = public_patients().outcome[links.patient[links.unambiguous]].astype(int)
    np.add.at(counts, (cells.index[links.unambiguous], sick), 1)
    return counts


def _agreement(cells: Cells, links: Links) -> float:
    counts = _cross_table(cells, links)[cells.filled]
    if not 2 <= cells.cardinality <= MAX_OUTCOME_VALUES or counts.sum() < MIN_ROWS_TO_FIND:
        return 0.0
    return float(counts.max(axis=1).sum() / counts.sum())


def positive_in_source(cells: Cells, links: Links, presumed: list[str] | None) -> list[str] | None:
    """The values that the source calls disease, if the column follows the source at all."""
    keys, counts = outcome_keys(cells), _cross_table(cells, links)
    tallies = {text: counts[keys == text].sum(axis=0) for text in sorted(set(keys) - {""})}
    total = sum(tally.sum() for tally in tallies.values())
    agreeing = sum(tally.max() for tally in tallies.values())
    majority = np.sum(list(tallies.values()), axis=0).max()
    if (
        len(tallies) > MAX_OUTCOME_VALUES
        or agreeing < MIN_AGREEMENT_TO_PROVE * total
        or not all(map(np.any, tallies.values()))
    ):
        return None
    learnt = [text for text, (healthy, sick) in tallies.items() if sick > healthy]
    # With nearly one outcome in the source, agreement is cheap and proves nothing.
    beats_majority = agreeing - majority >= (total - majority) / 2
    if learnt != presumed and (total < MIN_ROWS_TO_OVERRULE or not beats_majority):
        return None
    if not presumed:
        return learnt
    disputed = sum(tallies[text].sum() for text in set(learnt) ^ set(presumed))
    return presumed if disputed / total < MAX_EDITED_SHARE else learnt


def compare_outcomes(outcomes: np.ndarray, links: Links, is_diagnosis: bool) -> list[Finding]:
    """Report outcomes that differ from the source; stop if the hospitals' codes are opposite."""
    compared = np.flatnonzero(links.unambiguous & ~np.isnan(outcomes))
    differs = outcomes[compared] != public_patients().outcome[links.patient[compared]]
    _refuse_opposite_codes(differs, public_patients().site[links.patient[compared]])
    if not differs.any():
        return []
    rows = compared[differs] + 1
    seen = (
        f"The outcome differs from the source's diagnosis in {len(rows):,} of "
        f"{counted(len(compared), 'linked row')} (rows {listed(rows)})."
    )
    why = (
        "Wrong outcomes lower every method's score."
        if is_diagnosis
        else "So many differ that this is not the UCI diagnosis, and it is not called that."
    )
    done = "The file's outcomes are kept."
    return [Finding("outcome-disagrees", seen, done, why, len(rows), "warning")]


def _refuse_opposite_codes(differs: np.ndarray, site: np.ndarray) -> None:
    rates = {
        name: differs[site == at].mean()
        for at, name in enumerate(HOSPITALS)
        if sum(site == at) >= MIN_SITE_ROWS
    }
    if rates and max(rates.values()) > REVERSED_SHARE and min(rates.values()) < FAITHFUL_SHARE:
        raise InputError(
            "The file contradicts itself: its outcome codes run one way for the patients of "
            f"{min(rates, key=rates.__getitem__)} and the opposite way for those of "
            f"{max(rates, key=rates.__getitem__)}. It was stacked from copies with different "
            "codes. Use one copy, or the built-in cohort `uci`."
        )
