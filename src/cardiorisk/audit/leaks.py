"""Leaving out columns that give the outcome away."""

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.concordance import auroc_with_null_error
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.wording import quoted

LEAK_AUROC = 0.98


def drop_leaks(state: AuditState) -> None:
    """Leave out each column that nearly is the outcome, unless the codebook lists it."""
    if state.options.as_is:
        return
    y = state.y
    leaks = {
        at: finding
        for at, column in enumerate(state.columns)
        if not state.is_trusted(column.source)
        and (finding := _gives_outcome_away(column, state.matrix[:, at], y))
    }
    if len(leaks) == len(state.columns):
        raise InputError(
            f"{leaks[0].seen} No other column is left to predict from.",
            column=state.columns[0].source,
        )
    if leaks:
        kept = [at for at in range(len(state.columns)) if at not in leaks]
        state.columns, state.matrix = [state.columns[at] for at in kept], state.matrix[:, kept]
        state.findings += leaks.values()


def _gives_outcome_away(column: Column, values: np.ndarray, y: np.ndarray) -> Finding | None:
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
            done = f"It is left out; list it in a {option('codebook')} to keep it."
            why = "It was almost surely recorded after the diagnosis, so no new patient has it."
            return Finding("outcome-leak", seen, done, why, int(known.sum()), "repair")
    return None
