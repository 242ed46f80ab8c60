"""Small numerical tools that need NumPy alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Z = 1.959963984540054  # standard errors to either end of a 95% interval


def in_blocks(apply: Callable[[np.ndarray], np.ndarray], X: np.ndarray, width: int) -> np.ndarray:
    """Apply a function that needs `width` numbers of scratch space per row, a block at a time."""
    rows = max(1, 2**19 // max(width, 1))
    if len(X) <= rows:
        return apply(X)
    return np.concatenate([apply(X[start : start + rows]) for start in range(0, len(X), rows)])


def mask_keys(masks: np.ndarray) -> np.ndarray:
    """Each row of a boolean matrix as one string of bytes."""
    packed = np.ascontiguousarray(np.packbits(masks, axis=1))
    return packed.view(f"V{packed.shape[1]}")[:, 0]


def mask_patterns(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a boolean matrix, and each row's position among them."""
    if len(masks) == 1:
        return masks, np.zeros(1, dtype=int)
    if masks.shape[1] <= 24:
        keys = masks @ 2.0 ** np.arange(masks.shape[1], dtype=np.float32)
    else:
        keys = mask_keys(masks)
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return masks[first], index


def rows_by_pattern(masks: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each distinct row of a boolean matrix, with the positions of the rows that are like it."""
    if len(masks):
        patterns, index = mask_patterns(masks)
        order = np.argsort(index, kind="stable")
        yield from zip(patterns, np.split(order, np.cumsum(np.bincount(index))[:-1]), strict=True)


def expit(log_odds: Any) -> Any:
    # scipy.special has these two, but importing it would double the time of one prediction.
    return 1 / (1 + np.exp(-np.maximum(log_odds, -700)))


def logit(risk: Any, margin: float = 1e-12) -> Any:
    risk = np.clip(risk, margin, 1 - margin)
    return np.log(risk / (1 - risk))
