"""Cells, lists and counts as they appear in messages."""

from collections.abc import Iterable

from cardiorisk.common.spelling import tidy


def quoted(cell: object) -> str:
    """A cell for a message: short, and with no control characters."""
    text = f"{cell:g}" if isinstance(cell, float) else tidy(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """'a, b and c', cut short if there are many."""
    names = [str(item) for item in items]
    if len(names) > most:
        return f"{', '.join(names[:most])} {last} {len(names) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
