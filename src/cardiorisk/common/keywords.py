"""Showing options that are declared once, in a dataclass, as a function's own keywords."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def takes_keywords_of(*declarations: type) -> Callable[[F], F]:
    """List the fields in the signature, and their descriptions under "Other Parameters"."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        parameters = {
            name: each
            for name, each in signature.parameters.items()
            if each.kind != each.VAR_KEYWORD
        }
        descriptions = []
        for declaration in declarations:
            described = _described(declaration)
            for name, each in inspect.signature(declaration).parameters.items():
                if name not in parameters:
                    default = getattr(declaration, name, None)
                    parameters[name] = each.replace(kind=each.KEYWORD_ONLY, default=default)
                    descriptions.append(described.get(name, ""))
        function.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
        section = "Other Parameters\n----------------\n" + "\n".join(descriptions)
        function.__doc__ = (inspect.getdoc(function) or "").replace(
            "Returns\n", f"{section}\n\nReturns\n", 1
        )
        return function

    return decorate


def _described(declaration: type) -> dict[str, str]:
    entries = re.finditer(r"(?m)^(\w+)(?: : .*)?(?:\n {4}.*)+", inspect.getdoc(declaration) or "")
    return {entry[1]: entry[0] for entry in entries}


def keywords_for(declaration: type, keywords: dict[str, Any]) -> dict[str, Any]:
    """Take the keywords that a dataclass declares out of `keywords`."""
    return {
        each.name: keywords.pop(each.name) for each in fields(declaration) if each.name in keywords
    }
