"""Block Lanczos: the largest eigenpairs of ``AᵀA``, from products with it alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from sklearn_lsa.threads import borrow_blas_threads, thread_map

Floats = NDArray[np.floating]
GramProduct = Callable[[Floats], Floats]

# Residual, as a share of its eigenvalue, at which singular values are within 1%.
_TOLERANCE = 0.03
_FLAT_SHARE = 1 / 3
# float32 cannot resolve an eigenvalue below this share of the largest.
_SINGLE_PRECISION_RANGE = 1e-4
_LEADING_BLOCKS = 4
_SKETCH_ROWS = 4
#: An eigenvalue below this share of the largest is rounding error.
RANK_TOLERANCE = 1e-12


def largest_eigenpairs(
    product: GramProduct,
    draw: Callable[[int], Floats],
    k: int,
    block_size: int | None = None,
) -> tuple[Floats, Floats]:
    """Find the ``k`` largest eigenvalues of ``AᵀA`` and their vectors.

    ``product(B)`` returns ``Aᵀ(A B)`` in the dtype of ``B``, and ``draw(n)`` gives
    ``n`` random columns to start from. Float32 and a narrow block serve nearly all
    text; the solve starts again when its own result shows that it needs more.
    """
    block_size = block_size or max(16, k // 20)
    dtype: type[np.floating] = np.float32
    while True:
        krylov = _KrylovSpace(product, draw(block_size).astype(dtype))
        target = _first_basis_size(k, block_size, krylov.size)
        while True:
            if target + 2 * block_size > krylov.size:
                return dense_eigenpairs(product(np.eye(krylov.size)), k)
            with borrow_blas_threads():
                krylov.grow(target)
                values, weights, residuals = krylov.ritz_pairs(k)
            needs_float64 = dtype is np.float32 and (
                values[-1] < _SINGLE_PRECISION_RANGE * values[0]
            )
            scale = np.maximum(values, RANK_TOLERANCE * values[0])
            # In a flat spectrum, every vector has a small residual.
            spread = np.clip(values[0] - values[-1], _FLAT_SHARE * scale, scale)
            excess = np.max(residuals / spread) / _TOLERANCE
            if needs_float64 or excess <= 1:
                break
            target = int(krylov.n_vectors * (1 + min(0.06 * excess, 0.4))) + 1

        if needs_float64:
            dtype = np.float64
        elif _may_miss_repeated_values(values, block_size):
            block_size = min(4 * block_size, k)
        else:
            # The Rayleigh quotient of half a step more, which costs nothing.
            values = values + residuals**2 / scale
            order = np.argsort(-values, kind="stable")
            return values[order], krylov.combine(weights[:, order])


def dense_eigenpairs(gram: Floats, k: int) -> tuple[Floats, Floats]:
    """Find the ``k`` largest eigenpairs of a symmetric matrix, largest first."""
    # NumPy would take float32 as float64. For float64, SciPy's own threads would
    # compete with NumPy's idle ones.
    eigh = (
        partial(linalg.eigh, driver="evd")
        if gram.dtype == np.float32
        else np.linalg.eigh
    )
    values, vectors = eigh(gram)
    return values[::-1][:k], np.ascontiguousarray(vectors[:, ::-1][:, :k])


def _first_basis_size(k: int, block_size: int, size: int) -> int:
    """Guess how many vectors text needs; each test of convergence is costly."""
    usual = int(2.5 * k) + 6 * block_size
    # Convergence quickens as the basis fills the space, but text then still needs about
    # 340 vectors for 100 values, 800 for 300, and 2,100 for 1,000.
    fewest = max(int(8.5 * k**0.8), 2 * (k + block_size))
    return min(usual, max(fewest, size // 2))


def _may_miss_repeated_values(values: Floats, block_size: int) -> bool:
    """Tell if an eigenvalue is repeated as often as one block can find it."""
    if block_size >= len(values):
        return False
    first, last = values[: 1 - block_size], values[block_size - 1 :]
    lead = last - values[-1]
    matters = lead > 0.005 * last + RANK_TOLERANCE * values[0]
    return bool(np.any(matters & (first - last < 0.02 * lead)))


class _KrylovSpace:
    """An orthonormal basis of ``B, GB, G²B, ...`` and ``G`` projected on it."""

    def __init__(self, product: GramProduct, start: Floats) -> None:
        self.product = product
        self.size, self.block_size = start.shape
        self.n_vectors = 0
        self.largest = 0.0
        self.rng = np.random.default_rng(0)
        # Vectors are rows, which BLAS reads fastest.
        self.basis: Floats = np.empty((0, self.size), start.dtype)
        self.projected: Floats = np.zeros((0, 0), start.dtype)
        self.residual = np.ascontiguousarray(start.T)
        # Random sums of the basis: a block's overlap with them estimates that with it.
        self.sketch = np.zeros((_SKETCH_ROWS, self.size), start.dtype)
        self.full_pass_due = False

    def grow(self, n_vectors: int) -> None:
        """Add blocks until the basis has at least ``n_vectors``."""
        self._reserve(n_vectors + self.block_size)
        while self.n_vectors < n_vectors:
            start, stop = self.n_vectors, self.n_vectors + self.block_size
            block = self.basis[start:stop] = self._next_block()
            mixture = self.rng.standard_normal((_SKETCH_ROWS, len(block)), block.dtype)
            self.sketch += mixture @ block
            self.n_vectors = stop
            image = np.ascontiguousarray(self.product(np.ascontiguousarray(block.T)).T)
            self.residual = image
            # The last two blocks hold all of the image but rounding error. That error
            # grows fastest along the dominant eigenvectors, in the first blocks.
            self._reduce_residual(max(0, start - self.block_size), stop)
            self._reduce_residual(0, min(_LEADING_BLOCKS * self.block_size, stop))
            self.largest = max(self.largest, self.projected.diagonal().max())

    def ritz_pairs(self, k: int) -> tuple[Floats, Floats, Floats]:
        """Return the best ``k`` values, their basis weights and residual lengths."""
        # Only the lower triangle is filled, and only that is read.
        values, weights = dense_eigenpairs(
            self.projected[: self.n_vectors, : self.n_vectors], k
        )
        tail = weights[-self.block_size :].astype(np.float64)
        squares = np.sum(tail * (_row_products(self.residual) @ tail), axis=0)
        return values.astype(np.float64), weights, np.sqrt(np.maximum(squares, 0))

    def combine(self, weights: Floats) -> Floats:
        """Return the combinations of basis vectors, as columns."""
        basis = self.basis[: self.n_vectors].T
        parts = np.array_split(basis, _n_parts(basis.size))
        with borrow_blas_threads():
            return np.concatenate(thread_map(lambda part: part @ weights, parts))

    def _reserve(self, n_vectors: int) -> None:
        if n_vectors > len(self.basis):
            used, room = self.n_vectors, n_vectors * 5 // 4
            basis = np.empty((room, self.size), self.basis.dtype)
            basis[:used] = self.basis[:used]
            self.basis = basis
            self.projected = np.pad(self.projected[:used, :used], (0, room - used))

    def _next_block(self) -> Floats:
        """Orthonormalise the residual, by partial reorthogonalisation (Simon 1984).

        A pass over the whole basis is made only when orthogonality has decayed to the
        square root of the precision, and then for two blocks, as each builds on two.
        """
        if not self.full_pass_due:
            block = self._orthonormal(self.residual)
            overlap = np.abs(block @ self.sketch.T).max()
            if overlap <= np.sqrt(np.finfo(block.dtype).eps):
                return block
        self.full_pass_due = not self.full_pass_due
        self._reduce_residual(0, self.n_vectors)
        return self._orthonormal(self.residual)

    def _reduce_residual(self, first: int, last: int) -> None:
        """Move the residual's part along some basis vectors into ``projected``."""
        latest = slice(self.n_vectors - self.block_size, self.n_vectors)
        overlap = self._project_out(self.residual, first, last)
        self.projected[latest, first:last] += overlap

    def _project_out(self, rows: Floats, first: int, last: int) -> Floats:
        """Take some basis vectors out of ``rows`` in place, and return the overlaps."""
        basis = self.basis[first:last]

        def project(part: Floats) -> tuple[Floats, Floats]:
            overlap = (part @ rows.T).T
            return overlap, overlap @ part

        found = thread_map(project, np.array_split(basis, _n_parts(basis.size)))
        for _, projection in found:
            rows -= projection
        return np.hstack([overlap for overlap, _ in found])

    def _orthonormal(self, rows: Any) -> Floats:
        """Orthonormalise rows that are already orthogonal to the basis."""
        eps = np.finfo(rows.dtype).eps
        noise = (10 * eps * self.largest) ** 2
        while True:
            squares, directions = np.linalg.eigh((rows @ rows.T).astype(np.float64))
            if squares[0] <= 1e4 * eps * squares[-1]:
                squares, directions = np.linalg.eigh(_row_products(rows))
            lost = squares <= max(noise, 1e-13 * squares[-1])
            lengths = np.sqrt(np.where(lost, 1, squares))
            rows = (directions / lengths).T.astype(rows.dtype) @ rows
            if not lost.any() and squares[0] > 1e4 * eps * squares[-1]:
                return rows
            # The Krylov space has run out in these directions: look elsewhere.
            fresh = self.rng.standard_normal((lost.sum(), self.size))
            rows[lost] = fresh / np.sqrt(self.size)
            self._project_out(rows, 0, self.n_vectors)
            self._project_out(rows, 0, self.n_vectors)
            noise = 0


def _row_products(rows: Floats) -> Floats:
    rows = rows.astype(np.float64, copy=False)
    return rows @ rows.T


def _n_parts(n_cells: int) -> int:
    """Choose how many threads a dense product is worth."""
    return 1 if n_cells < 400_000 else 2 if n_cells < 50_000_000 else 4
