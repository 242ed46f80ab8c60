"""The parts of a long REDCap export, and which of them is the baseline.

A part is the rows of one event, or of one repeating instrument at an event. Instances after the
first are a part of their own.
"""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import quoted
from cardiorisk.tables.cells import Cells

MIN_SHARE_OF_FULLEST = 1 / 2  # an event with fewer columns is a consent or a check-up, no baseline
_ARM = re.compile(r"_arm_\d+[a-z]?$| \(arm \d+:.*\)$")  # arms share their events


def _texts(cells: Cells | None, rows: int) -> np.ndarray:
    if cells is None:
        return np.full(rows, "", dtype=object)
    return np.array([_ARM.sub("", text) for text in cells.keys], dtype=object)[cells.index]


class Parts:
    """Each row's record and part. Parts are numbered in the order in which records hold them."""

    def __init__(
        self,
        records: Cells,
        events: Cells | None,
        instruments: Cells | None,
        instances: Cells | None,
        *,
        columns: dict[str, Cells],
        outcomes: np.ndarray,
    ) -> None:
        self.record, self._outcomes, rows = records.labels, outcomes, len(outcomes)
        is_repeat = instances.numbers[instances.index] > 1 if instances else np.zeros(rows, bool)
        described = [_texts(events, rows), _texts(instruments, rows), is_repeat]
        in_use = self.record >= 0
        part, kinds = pd.MultiIndex.from_arrays(described)[in_use].factorize()
        place = pd.Series(part).groupby(self.record[in_use]).cumcount()
        order = np.argsort(place.groupby(part).mean().to_numpy(), kind="stable")
        self._part = np.full(rows, -1)
        self._part[in_use] = np.argsort(order)[part]
        self._kinds: list[tuple[str, str, bool]] = [kinds[at] for at in order]
        self.count = len(order)
        self._fills = {name: self._count(each.filled[each.index]) for name, each in columns.items()}

    def _count(self, is_marked: np.ndarray) -> np.ndarray:
        return np.bincount(self._part[is_marked & (self._part >= 0)], minlength=self.count)

    def rows_of(self, part: int) -> np.ndarray:
        return self._part == part

    def name(self, part: int) -> str:
        event, instrument, _ = self._kinds[part]
        return (
            quoted(event or instrument) if event or instrument else "the forms that do not repeat"
        )

    @cached_property
    def _is_in_order(self) -> bool:
        """REDCap writes a record's events in the order of time, unless the file was sorted."""
        events = pd.factorize(np.array([event for event, _, _ in self._kinds], dtype=object))[0]
        is_single = np.array([not (form or repeat) for _, form, repeat in self._kinds])
        rows = (self._part >= 0) & is_single[self._part]
        steps = pd.Series(events[self._part[rows]]).groupby(self.record[rows]).diff()
        return not (steps < 0).any()

    @cached_property
    def _widths(self) -> np.ndarray:
        """For each part, how many columns it fills."""
        return sum((counts > 0 for counts in self._fills.values()), np.zeros(self.count, int))

    @cached_property
    def _has_outcome(self) -> np.ndarray:
        return self._count(~np.isnan(self._outcomes)) > 0

    @cached_property
    def baseline(self) -> int:
        """The event that is called so, or else the first that holds much."""
        firsts = [at for at, (_, _, repeat) in enumerate(self._kinds) if not repeat]
        singles = [at for at in firsts if not self._kinds[at][1] and self._widths[at]]
        parts = singles or firsts or [0]
        if named := [at for at in parts if "baseline" in self._kinds[at][0]]:
            return max(named, key=self._widths.__getitem__)
        fullest = max(parts, key=self._widths.__getitem__)
        full = [at for at in parts if self._is_full(at, fullest)]
        before_outcome = [at for at in full if not self._has_outcome[at]]
        if self._is_in_order and (full[0] in before_outcome or fullest not in before_outcome):
            return full[0]
        if len(full) == 1 or self._has_outcome[full].all():
            return fullest
        if not self._is_in_order and before_outcome == [fullest]:
            return fullest
        raise InputError(
            f"Either {self.name(full[0])} or {self.name(full[1])} may be the baseline of this "
            "REDCap export. Put “baseline” in its name, or export only it and the outcome."
        )

    def _is_full(self, part: int, beside: int) -> bool:
        return bool(self._widths[part] >= MIN_SHARE_OF_FULLEST * self._widths[beside])

    @property
    def are_visits(self) -> bool:
        """Whether every part has the outcome and the baseline's columns, so none needs another."""
        base = self.baseline
        is_alike = all(counts.all() for counts in self._fills.values() if counts[base])
        return is_alike and bool(self._has_outcome.all())

    def is_known_at_baseline(self, part: int) -> bool:
        """A repeating form is not: nothing shows when an instance was added."""
        _, instrument, is_repeat = self._kinds[part]
        is_earlier = self._is_in_order and part < self.baseline and not self._has_outcome[part]
        return is_earlier and not instrument and not is_repeat

    def source_of(self, header: str) -> int | None:
        """The part that a column is read from: the baseline, or else the first that fills it."""
        filling = np.flatnonzero(self._fills[header]).tolist()
        return self.baseline if self.baseline in filling else next(iter(filling), None)

    def first_of_records(self, column: pd.Series, among: np.ndarray) -> pd.Series:
        """In each row, its record's first cell among the marked rows."""
        return column.where(among).groupby(self.record).transform("first")

    def outcome_of_records(self) -> tuple[np.ndarray, int]:
        """In each row its record's highest outcome, and the number of records that have both."""
        by_record = pd.Series(self._outcomes).where(self.record >= 0).groupby(self.record)
        return by_record.transform("max").to_numpy(), int((by_record.nunique() > 1).sum())
