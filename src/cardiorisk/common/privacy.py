"""What keeps a shared output from describing a single patient."""

from cardiorisk.common.wording import counted

SMALLEST_CELL = 5  # a smaller group is not described, since that could describe a patient


def counted_safely(count: int, noun: str) -> str:
    """A count for a sentence that may be shared.

    >>> counted_safely(1, "row"), counted_safely(12, "row")
    ('fewer than 5 rows', '12 rows')
    """
    return (
        f"fewer than {SMALLEST_CELL} {noun}s" if 0 < count < SMALLEST_CELL else counted(count, noun)
    )
