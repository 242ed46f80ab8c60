"""Checks that any cohort must face: leaks, direction, hospitals and size."""

import numpy as np
import pandas as pd

from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.concordance import auroc_with_null_error
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import counted, listed, quoted

LEAK_AUROC = 0.98


def gives_outcome_away(column: Column, values: np.ndarray, y: np.ndarray) -> Finding | None:
    """A column that, by its values or by being filled in at all, nearly is the outcome."""
    known = ~np.isnan(values)
    if column.categories:
        codes = np.nan_to_num(values, nan=len(column.categories)).astype(int)
        rates = np.bincount(codes, y) / np.maximum(np.bincount(codes), 1)
        views = [rates[codes]] if len(y) >= 10 * len(rates) else []
    else:
        views = [values] if known.mean() > 0.5 else []
    for view in [*views, known.astype(float)]:
        auroc, error = auroc_with_null_error(view, y)
        if abs(auroc - 0.5) >= max(LEAK_AUROC - 0.5, 4.5 * error):
            seen = (
                f"Column {quoted(column.source)} alone gives the outcome away "
                f"(AUROC {max(auroc, 1 - auroc):.3f})."
            )
            done = "It is left out; list it in a --codebook to keep it."
            why = "It was almost surely recorded after the diagnosis, so no new patient has it."
            return Finding("outcome-leak", seen, done, why, int(known.sum()), "repair")
    return None


def _expected_effects(column: Column, values: np.ndarray) -> np.ndarray | None:
    if np.isnan(values).all() or np.nanstd(values) == 0:
        return None
    if column.field:
        return column.field.effects_of(values)
    # A measurement keeps its direction in any unit, such as age in days or as a z-score.
    for field in fields_named(column.source) if column.kind == "number" else ():
        if not isinstance(field.effect, tuple):
            return np.sign(field.effect) * 0.4 * values / np.nanstd(values)
    return None


def check_direction(
    columns: list[Column], matrix: np.ndarray, y: np.ndarray, meaning: str, is_confirmed: bool
) -> list[Finding]:
    """Stop if the known risk factors, taken together, mark the healthy."""
    total, evidence = np.zeros(len(y)), {}
    for column, values in zip(columns, matrix.T, strict=True):
        effects = _expected_effects(column, values)
        if effects is None:
            continue
        auroc, error = auroc_with_null_error(effects, y)
        evidence[column.name] = (auroc - 0.5) / error
        total += np.nan_to_num(effects - np.nanmean(effects))
    against = [name for name, z in evidence.items() if z < -2]
    agreeing = [name for name, z in evidence.items() if z > 2]
    auroc, error = auroc_with_null_error(total, y)
    if len(against) < max(2, 3 * len(agreeing)) or auroc > 0.5 - max(0.08, 3.5 * error):
        return []
    seen = (
        f"With {meaning} as disease, the known risk factors point the wrong way: "
        f"{listed(against)} (together, AUROC {auroc:.2f})."
    )
    if is_confirmed:
        done = "The outcome is kept as you stated it."
        why = "If it is inverted, every risk is the chance of being healthy."
        return [Finding("against-medicine", seen, done, why, len(y), "warning")]
    raise InputError(
        f"{seen} The outcome is probably inverted. Say which value means disease with "
        "--positive VALUE."
    )


def check_added_rows(columns: list[Column], matrix: np.ndarray, y: np.ndarray) -> None:
    """Stop if the rows added to a public copy code their outcome the other way."""
    if check_direction(columns, matrix, y, "", is_confirmed=True):
        raise InputError(
            f"The file contradicts itself: in the {len(y):,} rows that are not public patients, "
            "the outcome's codes seem to mean the opposite. Recode them, or study them apart."
        )


def check_sites(site: pd.Series, matrix: np.ndarray, y: np.ndarray) -> list[Finding]:
    by_site = pd.Series(y).groupby(site.to_numpy())
    rates, sizes = by_site.mean(), by_site.size()
    findings = []
    if len(single := rates.index[(rates == 0) | (rates == 1)]):
        seen = f"Only one outcome occurs at {listed(map(quoted, single))}."
        done = "Those patients are kept, but figures within that site are undefined."
        findings.append(Finding("one-class-site", seen, done, rows=int(sizes[single].sum())))
    large = rates[sizes >= 20]
    auroc, error = auroc_with_null_error(by_site.transform("mean").to_numpy(), y)
    if len(large) > 1 and auroc > 0.5 + max(0.07, 3 * error):
        gaps = pd.DataFrame(np.isnan(matrix)).groupby(site.to_numpy()).mean()[sizes >= 20]
        uneven = int((gaps.max() - gaps.min() > 0.5).sum())
        seen = (
            f"The hospitals differ sharply: {large.min():.0%} have disease at "
            f"{quoted(large.idxmin())} and {large.max():.0%} at {quoted(large.idxmax())}"
            + (
                f", and {counted(uneven, 'test result')} are routine at only some."
                if uneven
                else "."
            )
        )
        done = "Methods are ranked by AUROC within hospitals."
        why = f"Merely recognising the hospital scores an AUROC of {auroc:.2f}."
        findings.append(Finding("sites-differ", seen, done, why, len(y), "warning"))
    return findings


def check_size(columns: list[Column], y: np.ndarray) -> list[Finding]:
    rarer = int(min(y.sum(), len(y) - y.sum()))
    parameters = sum(max(len(column.categories) - 1, 1) for column in columns)
    if rarer >= max(50, 5 * parameters):
        return []
    which = "have" if rarer == y.sum() else "do not have"
    seen = f"Only {rarer:,} of {len(y):,} patients {which} disease, for {parameters} parameters."
    done = "Nothing is changed."
    why = "Figures will be imprecise and models unstable: read the intervals, not the ranking."
    return [Finding("few-events", seen, done, why, rarer, "warning")]
