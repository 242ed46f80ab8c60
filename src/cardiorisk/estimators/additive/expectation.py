"""What is known of a column before seeing data."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Expectation:
    """The expected effect of one column, on which `AdditiveLogistic` centres its prior.

    Parameters
    ----------
    effect : float or tuple of float
        The log-odds per unit of a number, or at each code of a category.
    span : tuple of float
        A number's effect is taken to go on at least from the first value to the second.
    share : float, default=1.0
        The share of the effect that the other columns leave to this one.
    firm : bool, default=False
        Whether only a reversal of the whole trend may break the expected order.
    """

    effect: float | tuple[float, ...]
    span: tuple[float, float]
    share: float = 1.0
    firm: bool = False

    @property
    def is_coded(self) -> bool:
        """Whether the effect is given for each code, not per unit."""
        return isinstance(self.effect, tuple)

    @property
    def is_ordered(self) -> bool:
        """Whether it rises or falls throughout. If not, each code is compared with the first."""
        rises = self.rises(np.array(self.span))
        return bool((rises > 0).all() or (rises < 0).all())

    def rises(self, knots: np.ndarray) -> np.ndarray:
        """The expected change in log-odds from each knot to the next.

        Parameters
        ----------
        knots : ndarray
            Rising values of the column; of a category, all its codes.

        Returns
        -------
        ndarray
            One fewer than the knots.
        """
        if isinstance(self.effect, tuple):
            return np.diff(self.effect)
        return self.effect * np.diff(knots)
