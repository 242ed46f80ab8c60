"""Calling other libraries' parsers, so that their failures reach users as clear errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from cardiorisk.common.errors import InputError


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Other libraries' parsers raise errors of many types for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The file is not valid {kind}: {str(error)[:200]}") from error


def import_extra(module: str, extra: str, kind: str) -> Any:
    """A module that only one of the optional extras installs."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {kind} files needs the extra '{extra}': install cardiorisk[{extra}]."
        ) from None
