"""Training rows as plain arrays, with the preparation that learners share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cardiorisk.predictors.columns import Encode


def balanced_subset(y: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of `size` random rows, with every outcome in its usual share."""
    order = np.lexsort((rng.random(len(y)), y))
    return np.sort(order[np.linspace(0, len(y) - 1, min(size, len(y))).round().astype(int)])


@dataclass
class Sample:
    X: np.ndarray  # floats; NaN is missing; a category is its code
    y: np.ndarray  # class codes from 0; 1 is disease
    levels: np.ndarray  # each column's number of categories, 0 for a number
    groups: np.ndarray | None = None  # rows that no split may separate
    site: np.ndarray | None = None  # hospital codes from 0
    is_scaled: bool = False  # complete numbers that need no encoding

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, rows: np.ndarray) -> "Sample":
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            site=None if self.site is None else self.site[rows],
        )

    def at_most(self, rows: int, rng: np.random.Generator) -> "Sample":
        """These rows, or a random part of them that keeps the balance of outcomes."""
        return self if len(self) <= rows else self.rows(balanced_subset(self.y, rows, rng))

    def columns(self, columns: np.ndarray) -> "Sample":
        """Keep the columns at these positions."""
        return replace(self, X=self.X[:, columns], levels=self.levels[columns])

    def with_numbers(self, X: np.ndarray) -> "Sample":
        return replace(self, X=X, levels=np.zeros(X.shape[1], dtype=int), is_scaled=True)

    @property
    def group_codes(self) -> np.ndarray:
        return np.arange(len(self)) if self.groups is None else self.groups

    @property
    def rarer(self) -> int:
        """How many rows have the less common outcome."""
        return int(min(self.y.sum(), len(self) - self.y.sum()))

    @property
    def base_log_odds(self) -> float:
        return float(np.log((self.y.sum() + 0.5) / (len(self) - self.y.sum() + 0.5)))

    @cached_property
    def encoder(self) -> Encode:
        outputs: list[tuple[int, int, float, float]] = []
        for column, levels in enumerate(self.levels):
            known = self.X[:, column]
            known = known[~np.isnan(known)]
            if known.size == 0 or known.min() == known.max():
                continue
            if levels:
                shares = np.bincount(known.astype(int)) / known.size
                seen = np.flatnonzero(shares).tolist()
                outputs += [(column, level, shares[level], 1.0) for level in seen]
            else:
                outputs.append((column, -1, known.mean(), known.std() or 1.0))
        # With nothing that varies, one indicator that is never set leaves learners the base rate.
        source, level, centre, scale = zip(*outputs or [(0, 2**31, 0.0, 1.0)], strict=True)
        return Encode(
            source=np.array(source),
            level=np.array(level),
            centre=np.array(centre),
            scale=np.array(scale),
        )

    @cached_property
    def encoded(self) -> "Sample":
        """These rows as complete, centred numbers."""
        return self.with_numbers(self.encoder.apply(self.X))
