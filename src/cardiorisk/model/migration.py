"""Bringing the model in a file of an older format up to the current one."""

from collections.abc import Callable
from typing import Any

Body = dict[str, Any]


def _from_format_1(body: Body) -> Body:
    """Format 1 had no clinical setting: only the public UCI patients counted as referred."""
    setting = "referred" if body["codebook"].get("public") else "unstated"
    return body | {"origin": body["origin"] | {"setting": setting}}


# The first leads from format 1 to 2, the next from 2 to 3, and so on.
MIGRATIONS: tuple[Callable[[Body], Body], ...] = (_from_format_1,)


def migrated(body: Body, version: int) -> Body:
    for migrate in MIGRATIONS[version - 1 :]:
        body = migrate(body)
    return body
