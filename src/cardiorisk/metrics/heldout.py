"""Held-out predictions as plain data. Every figure of a study is computed from these."""

from dataclasses import dataclass, field, replace

import numpy as np

from cardiorisk.estimators.sample import Sample


@dataclass
class HeldOut:
    """One entry per patient and repeat, as in predictions.csv."""

    patient: np.ndarray  # position in the cohort
    repeat: np.ndarray
    fold: np.ndarray
    group: np.ndarray  # the rows of a group are not independent
    site: np.ndarray | None  # codes from 0
    outcome: np.ndarray
    risks: dict[str, np.ndarray] = field(default_factory=dict)  # a method that failed is absent

    @classmethod
    def of_one_test(cls, sample: Sample) -> "HeldOut":
        patient, zeros = np.arange(len(sample)), np.zeros(len(sample), dtype=int)
        return cls(patient, zeros, zeros, sample.group_codes, sample.site, sample.y)

    @property
    def split(self) -> np.ndarray:
        """A number for each fold of each repeat."""
        return self.repeat * (self.fold.max() + 1) + self.fold

    @property
    def repeats(self) -> int:
        return int(self.repeat.max()) + 1

    def where(self, entries: np.ndarray) -> "HeldOut":
        arrays = ("patient", "repeat", "fold", "group", "outcome")
        return replace(
            self,
            **{name: getattr(self, name)[entries] for name in arrays},
            site=None if self.site is None else self.site[entries],
            risks={name: risk[entries] for name, risk in self.risks.items()},
        )
