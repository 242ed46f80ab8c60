"""Finding identical rows and tables."""

import hashlib

import numpy as np
import pandas as pd


def row_patterns(matrix: np.ndarray) -> np.ndarray:
    """Number the rows so that identical ones share a number, in order of first appearance."""
    hashes = np.zeros(len(matrix), dtype=np.uint64)
    for column in matrix.T:
        values = np.where(np.isnan(column), np.inf, column + 0.0)  # one NaN and one zero
        hashes = pd.util.hash_array(hashes ^ pd.util.hash_array(values))
    return pd.factorize(hashes)[0]


def table_digest(matrix: np.ndarray) -> str:
    """One hash of all the distinct rows, whatever their order. It reveals no single patient."""
    values = np.where(np.isnan(matrix), np.inf, matrix + 0.0).astype("<f4", order="C")
    return hashlib.sha256(np.unique(values.view(f"V{4 * values.shape[1]}")).tobytes()).hexdigest()
