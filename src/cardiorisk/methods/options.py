"""The choices that hold for every fit of a study."""

from dataclasses import dataclass
from typing import Literal, get_args

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed

Calibration = Literal["auto", "sigmoid", "isotonic", "none"]
Switch = Literal["on", "off"]
LONG_FROM = 5000  # training rows from which one held-back part tunes as well as folds would
THREE_FOLDS_ABOVE = 1000  # training rows; further inner folds would cost time and change little
SEEDS = 2**32  # the most that scikit-learn accepts


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    quick: bool = False
    calibration: Calibration = "auto"
    prior: Switch = "on"

    def __post_init__(self) -> None:
        if not 0 <= self.seed < SEEDS:
            raise InputError(
                f"{option('seed')} is {self.seed}; expected 0 to {SEEDS - 1}.", option="seed"
            )
        if self.calibration not in get_args(Calibration):
            choices = listed(get_args(Calibration), last="or")
            raise InputError(f"{option('calibration')} must be {choices}.", option="calibration")
        if self.prior not in get_args(Switch):
            raise InputError(f"{option('prior')} must be on or off.", option="prior")

    def inner_folds(self, rows: int) -> int:
        """1 stands for a single held-back part."""
        return 1 if rows >= LONG_FROM else 3 if self.quick or rows > THREE_FOLDS_ABOVE else 5
