"""Finding the outcome column and which of its values mean disease."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.public import public_patients
from cardiorisk.clinical.fields import vocabulary
from cardiorisk.cohort.names import names_outcome
from cardiorisk.cohort.outcome_words import disease_values
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import key
from cardiorisk.common.wording import counted, listed, quoted
from cardiorisk.data.builtin import HOSPITALS
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.table import Table

_NO_OUTCOME = ("", "-9", "-99", "-999")


@dataclass
class OutcomeCoding:
    values: np.ndarray  # 1, 0 or NaN for each row
    positive: list[str]
    findings: list[Finding]
    is_public: bool = False  # whether it is the UCI diagnosis


def find_target(table: Table, taken: set[str], links: Links | None) -> str:
    free = [header for header in table.cells if header not in taken]
    named = [header for header in free if names_outcome(header)]
    if links is not None and len(named) != 1:
        fits = {header: _follows_source(table.cells[header], links) for header in named or free}
        if fits and max(fits.values()) > 0.9:
            return max(fits, key=fits.__getitem__)
    named = [header for header in named if table.cells[header].variety <= 10] or named
    if len(named) == 1:
        return named[0]
    if named:
        problem = f"Several columns could be the outcome: {listed(map(quoted, named))}."
    else:
        problem = f"No column is named like an outcome: there are {listed(free, most=30)}."
    raise InputError(f"{problem} Name it with --target COLUMN.")


def _votes(cells: Cells, links: Links) -> np.ndarray:
    """For each distinct cell, how many of its linked rows the source calls healthy and sick."""
    sure = links.linked & ~links.tied
    votes = np.zeros((len(cells.distinct), 2))
    sick = public_patients().outcome[links.patient[sure]].astype(int)
    np.add.at(votes, (cells.index[sure], sick), 1)
    return votes


def _follows_source(cells: Cells, links: Links) -> float:
    votes = _votes(cells, links)[cells.filled]
    if not 2 <= cells.variety <= 6 or votes.sum() < 10:
        return 0.0
    return float(votes.max(axis=1).sum() / votes.sum())


def read_outcome(
    header: str, cells: Cells, positive: Sequence[str], links: Links | None
) -> OutcomeCoding:
    keys = np.where(np.isin(cells.keys, _NO_OUTCOME), "", cells.keys)
    seen = sorted(set(keys) - {""})
    if not seen:
        raise InputError(f"The outcome column {quoted(header)} is empty.")
    stated = _stated(header, seen, positive) if positive else disease_values(seen)
    learnt = None if links is None else _by_source(keys, _votes(cells, links), stated)
    if positive and learnt is not None and set(learnt) != set(stated or ()):
        raise InputError(
            f"These are public UCI patients, and among them {header} = {listed(learnt, last='or')} "
            f"means disease, not {listed(positive, last='or')}. Leave out --positive, or "
            "the codebook's `positive`, or add --as-is to take the file at its word."
        )
    chosen = stated if learnt is None else learnt
    if chosen is None:
        raise InputError(
            f"Cannot tell which values of {quoted(header)} mean disease: it holds "
            f"{_tally(cells, keys)}. Name them with --positive VALUE, or name another column "
            "with --target."
        )
    values = np.where(keys == "", np.nan, np.isin(keys, chosen))[cells.index]
    findings = []
    meaning = f"Disease is {header} = {listed(chosen, last='or')}." if chosen else "None is sick."
    if stated and learnt is not None and not set(stated) & set(learnt):
        seen_text = (
            f"The outcome is inverted: {header} = {listed(stated, last='or')} marks the patients "
            "who were healthy in the source."
        )
        why = "A model trained on the file as it stands gives the sickest people the lowest risk."
        findings.append(Finding("inverted-outcome", seen_text, meaning, why, len(values), "repair"))
    elif len(seen) > 2 or chosen != ["1"]:
        seen_text = f"The outcome holds {_tally(cells, keys)}. {meaning}"
        level: Any = "warning" if positive and len(seen) - len(chosen) > 1 else "note"
        findings.append(Finding("outcome-codes", seen_text, rows=len(values), level=level))
    if links is not None:
        findings += _against_source(values, links, is_public=learnt is not None)
    return OutcomeCoding(values, chosen, findings, is_public=learnt is not None)


def _tally(cells: Cells, keys: np.ndarray) -> str:
    if cells.variety > 20:
        return f"{cells.variety:,} different values"
    parts = []
    for text in sorted(set(keys) - {""}):
        rows = cells.rows_of(list(np.flatnonzero(keys == text)))
        where = f"row {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "row")
        parts.append(f"{quoted(text)} ({where})")
    return listed(parts, most=8)


def _stated(header: str, seen: list[str], positive: Sequence[str]) -> list[str]:
    wanted = sorted({key(value, True) for value in positive})
    if absent := [text for text in wanted if text not in seen]:
        raise InputError(
            f"--positive names {listed(map(quoted, absent))}, but {quoted(header)} holds "
            f"{listed(map(quoted, seen))}."
        )
    answers = {text: vocabulary("").get(text) for text in seen}
    same = {answers[text] for text in wanted}
    if len(same - {None}) != 1 or not set(answers.values()) >= {0, 1}:
        return wanted
    # In a column of yes and no, "Y" is a yes, and "pending" is neither.
    if strays := [text for text in seen if answers[text] is None and text not in wanted]:
        raise InputError(
            f"{quoted(header)} also holds {listed(map(quoted, strays))}. Add those that mean "
            "disease to --positive, and correct or blank the rest."
        )
    return [text for text in seen if answers[text] in same]


def _by_source(keys: np.ndarray, votes: np.ndarray, stated: list[str] | None) -> list[str] | None:
    """The values that the source calls disease, if the column follows the source at all."""
    tallies = {text: votes[keys == text].sum(axis=0) for text in sorted(set(keys) - {""})}
    total = sum(tally.sum() for tally in tallies.values())
    right = sum(tally.max() for tally in tallies.values())
    guessed = np.sum(list(tallies.values()), axis=0).max()
    if len(tallies) > 6 or right < 0.85 * total or not all(map(np.any, tallies.values())):
        return None
    learnt = [text for text, (healthy, sick) in tallies.items() if sick > healthy]
    # With nearly one outcome in the source, agreement is cheap and proves nothing.
    if learnt != stated and (total < 4 or right - guessed < (total - guessed) / 2):
        return None
    # A few changed outcomes must not change what a rare grade means.
    is_near = stated and sum(tallies[text].sum() for text in set(learnt) ^ set(stated)) < total / 20
    return stated if is_near else learnt


def _against_source(values: np.ndarray, links: Links, is_public: bool) -> list[Finding]:
    sure = np.flatnonzero(links.linked & ~links.tied & ~np.isnan(values))
    differs = values[sure] != public_patients().outcome[links.patient[sure]]
    site = public_patients().site[links.patient[sure]]
    rates = {
        name: differs[site == at].mean()
        for at, name in enumerate(HOSPITALS)
        if sum(site == at) >= 20
    }
    if rates and max(rates.values()) > 0.95 and min(rates.values()) < 0.05:
        raise InputError(
            "The file contradicts itself: its outcome codes run one way for the patients of "
            f"{min(rates, key=rates.__getitem__)} and the opposite way for those of "
            f"{max(rates, key=rates.__getitem__)}. It was stacked from copies with different "
            "codes. Use one copy, or the built-in cohort `uci`."
        )
    if not differs.any():
        return []
    rows = sure[differs] + 1
    seen = (
        f"The outcome differs from the source's diagnosis in {len(rows):,} of "
        f"{counted(len(sure), 'linked row')} (rows {listed(rows)})."
    )
    why = (
        "Wrong outcomes lower every method's score."
        if is_public
        else "So many differ that this is not the UCI diagnosis, and it is not called that."
    )
    done = "The file's outcomes are kept."
    return [Finding("outcome-disagrees", seen, done, why, len(rows), "warning")]
