"""What happened to each patient. Later layers ask it for strata, counts and wording."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from cardiorisk.cohort.outcome_meaning import OutcomeMeaning, outcome_meaning
from cardiorisk.common.wording import counted

OutcomeKind = Literal["binary"]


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
