"""The recommended model: an additive logistic model whose prior is what medicine knows."""

from collections.abc import Sequence

from cardiorisk.clinical.fields import FIELDS
from cardiorisk.estimators import AdditiveLogistic
from cardiorisk.estimators.ramps import Expectation


def recommended(fields: Sequence[str]) -> AdditiveLogistic:
    """The learner for columns that are these fields; '' marks a column of unknown meaning."""
    has_calcium = "vessels" in fields  # fluoroscopy counts the calcified vessels
    known = (FIELDS.get(name) for name in fields)
    return AdditiveLogistic(
        [
            Expectation(
                each.effect, each.usual, each.beside_calcium if has_calcium else 1, each.firm
            )
            if each
            else None
            for each in known
        ]
    )
