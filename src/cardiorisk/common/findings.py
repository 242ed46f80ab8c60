"""What the audit reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """What was seen, in how many rows, what was done and why it matters."""

    code: str
    seen: str
    done: str = ""
    why: str = ""
    rows: int = 0
    level: Literal["note", "repair", "warning"] = "note"

    @property
    def message(self) -> str:
        return " ".join(filter(None, (self.seen, self.done, self.why)))

    def to_dict(self) -> dict[str, object]:
        return {"code": self.code, "message": self.message, "rows": self.rows, "level": self.level}

    def __repr__(self) -> str:
        return f"Finding({self.code}: {self.message})"
