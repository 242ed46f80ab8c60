"""Bringing the model in a file of an older format up to the current one."""

from collections.abc import Callable
from typing import Any

Body = dict[str, Any]


def _from_format_1(body: Body) -> Body:
    """Format 1 had no setting and no threshold, and counted each column's values.

    Only the public UCI patients were taken as referred, and tests were planned at a risk of 0.5.
    """
    origin = body["origin"] | {
        "setting": "referred" if body["codebook"].get("public") else "unstated",
        "profiles": [
            each | {"measured": bool(each["measured"])} for each in body["origin"]["profiles"]
        ],
        "threshold": None,
    }
    return body | {"origin": origin, "threshold": {"risk": 0.5, "rule": "even"}}


# The first leads from format 1 to 2, the next from 2 to 3, and so on.
MIGRATIONS: tuple[Callable[[Body], Body], ...] = (_from_format_1,)


def migrated(body: Body, version: int) -> Body:
    for migrate in MIGRATIONS[version - 1 :]:
        body = migrate(body)
    return body
