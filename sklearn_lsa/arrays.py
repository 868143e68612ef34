"""Names for the kinds of array that most modules pass around."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]
