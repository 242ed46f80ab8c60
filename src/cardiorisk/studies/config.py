"""A study's options. Python's keywords, the command's flags and their help all come from here."""

from dataclasses import dataclass, fields
from pathlib import Path

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.methods.options import Calibration, FitOptions, Switch


@dataclass(frozen=True)
class StudyConfig:
    """How to run a study.

    Parameters
    ----------
    methods : str, optional
        Names such as logistic,pso+naive-bayes, or all.
    quick : bool
        Five folds and lighter tuning, with no learning curve or stability check.
    folds : int, optional
        Outer folds; by default 10, or 5 above 2,000 patients.
    threshold : float, optional
        The risk from which a patient is called positive. By default 0.5, or the outcome's
        prevalence where 0.5 would miss most cases.
    repeats : int
        Times to repeat the cross-validation with new folds.
    seed : int
        Fixes the folds and every other random choice.
    calibration : {"auto", "sigmoid", "isotonic", "none"}
        For the tuned methods. auto is sigmoid for all but logistic regression.
    prior : {"on", "off"}
        Whether recommended and ensemble start from the effects that medicine expects.
    save : str, optional
        The method to save; by default recommended, or else the best that embeds no patient.
    costs : path, optional
        A TOML file of local test prices and the harms of wrong diagnoses.
    jobs : int, optional
        Processes to use; by default one per core, up to 8.
    scheduler : str, optional
        The address of a Dask scheduler to run on.
    """

    methods: str | None = None
    quick: bool = False
    folds: int | None = None
    threshold: float | None = None
    repeats: int = 1
    seed: int = 0
    calibration: Calibration = "auto"
    prior: Switch = "on"
    save: str | None = None
    costs: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            check_threshold(self.threshold)
        if self.scheduler and self.jobs is not None:
            raise InputError(
                f"{option('jobs')} counts this machine's processes, so it has no effect with "
                f"{option('scheduler')}. Give one of the two.",
                option="jobs",
            )

    @property
    def fit_options(self) -> FitOptions:
        return FitOptions(self.seed, self.quick, self.calibration, self.prior)

    def to_repeat(self) -> dict[str, object]:
        """The options that give the same figures again: the seed, and those that were changed."""
        return {
            each.name: value
            for each in fields(self)
            if ((value := getattr(self, each.name)) != each.default or each.name == "seed")
            and each.name not in ("jobs", "scheduler")
        }


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(
            f"{option('threshold')} is {threshold:g}; expected a risk above 0 and below 1.",
            option="threshold",
        )
