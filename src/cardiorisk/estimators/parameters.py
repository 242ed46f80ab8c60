"""What a parameter may be. Each estimator lists a rule for each of its own, checked at `fit`."""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from pandas.api.types import is_bool, is_list_like

from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed


class Rule(NamedTuple):
    """A test of a parameter's value, and the words for what passes it."""

    expected: str
    accepts: Callable[[Any], bool]

    def otherwise(self, other: "Rule") -> "Rule":
        """The rule that accepts what either accepts."""
        return Rule(
            f"{self.expected}, or {other.expected}",
            lambda value: self.accepts(value) or other.accepts(value),
        )


def check_parameters(owner: object, rules: Mapping[str, Rule]) -> None:
    """Raise an `InputError` that names the first attribute of `owner` to break its rule."""
    for name, rule in rules.items():
        if not rule.accepts(value := getattr(owner, name)):
            raise InputError(
                f"{type(owner).__name__}'s {name} is {value!r}; expected {rule.expected}.",
                option=name,
            )


def _is_number(value: Any, kind: type = Real) -> bool:
    return isinstance(value, kind) and not is_bool(value)


def whole_from(least: int) -> Rule:
    """A whole number of at least `least`."""
    return Rule(
        f"a whole number from {least}", lambda value: _is_number(value, Integral) and value >= least
    )


def one_of(*choices: str) -> Rule:
    """One of these words."""
    return Rule(
        listed(map(repr, choices), last="or"),
        lambda value: isinstance(value, str) and value in choices,
    )


def list_of(expected: str, accepts: Callable[[Any], bool]) -> Rule:
    """A list, tuple or array whose every item passes `accepts`."""

    def accepts_all(value: Any) -> bool:
        is_ordered = is_list_like(value, allow_sets=False) and not isinstance(value, Mapping)
        return is_ordered and hasattr(value, "__len__") and all(map(accepts, value))

    return Rule(f"a list of {expected}", accepts_all)


NONE = Rule("None", lambda value: value is None)
FLAG = Rule("True or False", is_bool)
COUNT = whole_from(1)
POSITIVE = Rule("a number above 0", lambda value: _is_number(value) and 0 < value < inf)
NOT_NEGATIVE = Rule("a number from 0", lambda value: _is_number(value) and 0 <= value < inf)
PROPORTION = Rule("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1)
SEED = Rule(
    f"a whole number from 0 to {2**32 - 1}",
    lambda value: _is_number(value, Integral) and 0 <= value < 2**32,
)
RANDOM_STATE = SEED.otherwise(
    Rule("a RandomState", lambda value: isinstance(value, np.random.RandomState))
).otherwise(NONE)
COLUMNS = list_of(
    "column names, positions or flags", lambda each: isinstance(each, str | Integral | np.bool_)
).otherwise(NONE)
LABELS = list_of("labels", np.isscalar).otherwise(NONE)
FOLDING = whole_from(2).otherwise(
    Rule(
        "a splitter or (train, test) pairs",
        lambda value: (
            not isinstance(value, str)
            and (value is None or hasattr(value, "split") or isinstance(value, Iterable))
        ),
    )
)
