"""What the audit reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """What was seen, in how many rows, what was done and why it matters.

    Attributes
    ----------
    code : str
        The kind of finding, such as "repeated-rows", for programs to test.
    seen : str
        What the audit saw.
    done : str
        What it did about that, if anything.
    why : str
        Why it matters.
    rows : int
        How many rows it concerns, or 0 if it is not about rows.
    level : {"note", "repair", "warning"}
        A note informs, a repair changed what is read, and a warning needs the user's judgement.
    """

    code: str
    seen: str
    done: str = ""
    why: str = ""
    rows: int = 0
    level: Literal["note", "repair", "warning"] = "note"

    @property
    def message(self) -> str:
        """`seen`, `done` and `why` as one text."""
        return " ".join(filter(None, (self.seen, self.done, self.why)))

    def to_dict(self) -> dict[str, object]:
        """Give the finding in plain values that JSON can hold.

        Returns
        -------
        dict
            `code`, `message`, `rows` and `level`.
        """
        return {"code": self.code, "message": self.message, "rows": self.rows, "level": self.level}

    def __repr__(self) -> str:
        return f"Finding({self.code}: {self.message})"
