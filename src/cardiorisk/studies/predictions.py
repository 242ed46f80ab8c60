"""The held-out risks as the table that is saved beside a report."""

import numpy as np
import pandas as pd

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.metrics.heldout import HeldOut


def predictions_table(cohort: Cohort, held: HeldOut, names: list[str]) -> pd.DataFrame:
    site = np.nan if cohort.site is None else cohort.site.array[held.patient]
    table = pd.DataFrame(
        {"row": cohort.rows[held.patient], "repeat": held.repeat, "fold": held.fold}
        | {"group": held.group, "site": site, "outcome": held.outcome.event}
        | _follow_up_columns(held)
        | {name: held.risks.get(name, np.nan) for name in names}
    )
    return table.sort_values(["repeat", "row"], ignore_index=True)


def _follow_up_columns(held: HeldOut) -> dict[str, np.ndarray]:
    """With `time`, `outcome` says how that time ended: 0 censored, 1 the event, 2 a competitor."""
    if (follow_up := held.outcome.follow_up) is None:
        return {}
    return {"outcome": follow_up.cause, "time": follow_up.time, "weight": held.outcome.weights}
