"""Naming an option in a message as its reader would type it: a keyword or a flag."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Spelling = Callable[[str, object], str]


def as_keyword(name: str, value: object) -> str:
    """An option as Python users type it."""
    return f"`{name}`" if value is None else f"{name}={value!r}"


def as_flag(name: str, value: object) -> str:
    """An option as command users type it."""
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


@contextmanager
def options_spelt(spelling: Spelling) -> Iterator[None]:
    """A front end wraps its work in this, so that every message suits its users."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def option(name: str, value: object = None) -> str:
    """An option, with a value or a placeholder if one is given, for the current front end.

    Call it when the message is made, never at import.

    >>> option("patient_id", "COLUMN")
    "patient_id='COLUMN'"
    >>> with options_spelt(as_flag):
    ...     option("patient_id", "COLUMN"), option("as_is", True)
    ('--patient-id COLUMN', '--as-is')
    """
    return _spelling.get()(name, value)
