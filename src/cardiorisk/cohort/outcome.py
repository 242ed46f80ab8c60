"""What happened to each patient. Later layers ask it for strata, counts and wording."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np

from cardiorisk.cohort.outcome_meaning import OutcomeMeaning, outcome_meaning
from cardiorisk.common.follow_up import FollowUp
from cardiorisk.common.wording import counted

OutcomeKind = Literal["binary", "time-to-event"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """A yes-or-no outcome.

    Attributes
    ----------
    event : ndarray of int
        1 for each patient who has it, and 0 for the rest.
    description : str
        What a risk is the risk of, in words.
    """

    event: np.ndarray
    description: str = ""
    follow_up: FollowUp | None = None

    kind: ClassVar[OutcomeKind] = "binary"
    # The families of `cardiorisk.metrics` that suit it, in the order in which they are reported.
    metrics: ClassVar[tuple[str, ...]] = ("auroc", "classification", "losses", "calibration")

    def __len__(self) -> int:
        return len(self.event)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, event=self.event[rows])

    @property
    def meaning(self) -> OutcomeMeaning:
        """The words for it, and for the patients with and without it."""
        return outcome_meaning(self.description)

    @property
    def is_coronary(self) -> bool:
        """Whether it is known to be coronary disease, now or later."""
        return self.meaning.is_coronary

    @property
    def is_future(self) -> bool:
        """Whether it is known to happen after the predictors are measured."""
        return self.meaning.is_future

    @property
    def is_complete(self) -> bool:
        """Whether everybody's outcome is known, so that all count alike."""
        return True

    @property
    def weights(self) -> np.ndarray:
        """How many patients each one counts as in a figure."""
        return np.ones(len(self))

    def whole_influence(self, influence: np.ndarray) -> np.ndarray:
        """Patients' influences on a weighted figure, from those that hold for fixed weights."""
        return influence

    @property
    def strata(self) -> np.ndarray:
        """Codes from 0 that every fold and subsample keeps in balance."""
        return self.event

    @property
    def events(self) -> int:
        """How many patients have the outcome."""
        return int(self.event.sum())

    @property
    def rarer(self) -> int:
        """The size of the smaller class, which bounds what can be learnt."""
        return min(self.events, len(self) - self.events)

    @property
    def prevalence(self) -> float:
        """The share of patients who have the outcome."""
        return self.events / len(self)

    def distinct(self, groups: np.ndarray) -> tuple[int, int]:
        """How many groups of rows hold a patient without the outcome, and how many one with it."""
        without, with_it = (len(np.unique(groups[self.event == each])) for each in (0, 1))
        return without, with_it

    def tally(self) -> str:
        """The counts in words.

        >>> Outcome(np.array([0, 1, 1]), "disease = 1").tally()
        '3 patients, 2 with disease'
        """
        return f"{counted(len(self), 'patient')}, {self.events:,} {self.meaning.with_it}"


@dataclass(frozen=True, eq=False)
class TimeToEvent(Outcome):
    """An event during follow-up. `event` marks those who were seen to have it by the horizon.

    A 0 there may be a patient who left early, so every figure uses `weights`.
    """

    follow_up: FollowUp = field(kw_only=True)

    kind = "time-to-event"
    metrics = (*Outcome.metrics, "concordance", "net_benefit")

    @classmethod
    def of(cls, follow_up: FollowUp, description: str = "") -> Self:
        """The outcome at the horizon of this follow-up."""
        return cls(follow_up.event, description, follow_up=follow_up)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, event=self.event[rows], follow_up=self.follow_up[rows])

    @property
    def is_complete(self) -> bool:
        return bool(self.follow_up.is_known.all())

    @cached_property
    def weights(self) -> np.ndarray:
        """Censoring weights. All are 0 if follow-up ends before the horizon: nothing is known."""
        return self.follow_up.weights * self.follow_up.reaches_horizon

    def whole_influence(self, influence: np.ndarray) -> np.ndarray:
        return influence + self.follow_up.influence_through_weights(influence)

    @property
    def rarer(self) -> int:
        return min(self.events, int(self.follow_up.is_known.sum()) - self.events)

    @property
    def prevalence(self) -> float:
        """The cumulative incidence by the horizon."""
        return float(self.follow_up.weights @ self.event) / len(self)

    def distinct(self, groups: np.ndarray) -> tuple[int, int]:
        known = self.follow_up.is_known
        return Outcome(self.event[known]).distinct(groups[known])
