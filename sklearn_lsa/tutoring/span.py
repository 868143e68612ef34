"""The paper's geometry: what each turn adds to the span of the earlier turns."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.preprocessing import normalize


def novelties(vectors: ArrayLike) -> NDArray[np.float64]:
    """Measure the part of each unit row that is outside the earlier rows' span."""
    units = normalize(np.asarray(vectors, dtype=np.float64))
    basis = np.empty((min(units.shape), units.shape[1]))
    lengths = np.zeros(len(units))
    rank = 0
    for row, rest in enumerate(units):
        for _ in range(2):
            rest = rest - (basis[:rank] @ rest) @ basis[:rank]
        if (length := np.linalg.norm(rest)) > 1e-6:
            basis[rank], lengths[row] = rest / length, length
            rank += 1
    return lengths
