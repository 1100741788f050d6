"""Least squares by a centred, blocked QR factorisation, refined where digits are at risk."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from linlab.stats.compensated import Sliced
from linlab.stats.inputs import SMALLEST, DataError, Floats, listing

EPS = float(np.finfo(float).eps)
BLOCK_CELLS = 40_000  # a block of rows stays in the processor's cache
COLLINEAR = 1e13  # past this condition number, what is left of a column is rounding error
FULL_LEVERAGE = 1 - 1e-12  # above this, a leverage is 1 but for rounding
REFINE_ABOVE = 100  # refine when rounding errors may be magnified more than this


@lru_cache(maxsize=256)
def blocks(n: int, width: int) -> tuple[slice, ...]:
    step = max(BLOCK_CELLS // (width + 1), 8 * width)
    return tuple(slice(start, start + step) for start in range(0, n, step))


def triangle(a: Floats) -> Floats:
    """The R of a = QR. It may overwrite `a`."""
    rows, width = a.shape
    if rows > 500 and width > 96:
        packed = lapack.dgeqrt(16, a, overwrite_a=True)[0]
    else:
        packed = lapack.dgeqrf(a, overwrite_a=True)[0]
    top = packed[:width]
    return top * _upper(*top.shape)


@lru_cache(maxsize=16)
def _upper(rows: int, width: int) -> Floats:
    return np.tri(width, rows).T


class Factorisation:
    """The QR factorisation of [X y], with columns shifted to their means if X has an intercept.

    `r` holds all that least squares needs of the rows, for this model and for its submodels.
    `root` is a matrix A with A Aᵀ = (XᵀX)⁻¹. With weights, each row is first multiplied by √wᵢ.
    """

    def __init__(
        self,
        x: Floats,
        y: Floats,
        names: Sequence[str],
        intercept: bool,
        weights: Floats | None = None,
    ) -> None:
        n, k = x.shape
        self.weights = weights
        self.scales = None if weights is None else np.sqrt(weights)
        if not k:
            raise DataError("The model has neither an intercept nor a predictor.")
        if (counted := n if weights is None else np.count_nonzero(weights)) <= k:
            raise DataError(
                f"Too few rows: {k} coefficients need at least {k + 1}, and there are {counted}"
                + ("." if counted == n else " whose weights are not zero.")
            )
        self.shift = np.zeros(k + 1)
        if intercept and weights is not None:
            self.shift[1:k], self.shift[k] = (weights @ x)[1:], weights @ y
            self.shift /= weights.sum()
        elif intercept:
            # Any shift near the mean will do, since the column of ones takes up the rest.
            sample = slice(None, None, 1 + n // 1000)
            ones = x[sample, 0]
            self.shift[1:k], self.shift[k] = ones.dot(x[sample, 1:]), ones.dot(y[sample])
            self.shift /= len(ones)
        parts, centre, level = [], self.shift[:k], self.shift[k]
        for rows in blocks(n, k):
            block = np.empty((k + 1, len(y[rows]))).T
            np.subtract(x[rows], centre, out=block[:, :k])
            np.subtract(y[rows], level, out=block[:, k])
            if self.scales is not None:
                block *= self.scales[rows, None]
            parts.append(triangle(block))
        self.r = parts[0] if len(parts) == 1 else triangle(np.vstack(parts))

        # On arrays this small, Python's `min` and the method `dot` are twice as quick as NumPy's
        # `min` and `@`, and a small fit is little else.
        unshifted, square = self.r.copy(), self.r[:k, :k]
        unshifted[0] += self.r[0, 0] * self.shift
        self.lengths = np.hypot.reduce(unshifted, axis=0)
        lengths = self.lengths.tolist()
        if min(lengths) < SMALLEST:
            _refuse_tiny(self.lengths, names)
        self.inverse, singular = lapack.dtrtri(square)
        pivots = zip(square.diagonal().tolist(), lengths, strict=False)
        if singular or any(abs(pivot) * COLLINEAR < length for pivot, length in pivots):
            raise _collinear(unshifted[:k, :k] / self.lengths[:k], names, intercept)
        self.root = self.inverse.copy()
        self.root[0] -= centre.dot(self.inverse)
        growth = self.lengths[:k].dot(np.abs(self.root))
        self.condition = float(growth[growth.argmax()])
        if not self.condition < COLLINEAR:
            raise _collinear(unshifted[:k, :k] / self.lengths[:k], names, intercept)
        self.coef = lapack.dtrtrs(square, self.r[:k, k])[0]
        self.coef[0] += level - centre.dot(self.coef)

    def weighted(self, values: Floats) -> Floats:
        """Each row's value times √wᵢ."""
        return values if self.scales is None else values * self.scales

    def basis_rows(self, x: Floats, rows: slice) -> Floats:
        """These rows of Q, transposed."""
        q = self.inverse.T @ (x[rows] - self.shift[:-1]).T
        if self.scales is not None:
            q *= self.scales[rows]
        return q

    def basis(self, x: Floats) -> Floats:
        """The Q of X = QR: orthonormal columns that span those of X."""
        q = np.empty(x.shape[::-1]).T
        for rows in blocks(*x.shape):
            q.T[:, rows] = self.basis_rows(x, rows)
        return q

    def leverage(self, x: Floats) -> Floats:
        """xᵢᵀ (XᵀX)⁻¹ xᵢ for each row of `x`."""
        result = np.empty(len(x))
        for rows in blocks(*x.shape):
            q = (x[rows] - self.shift[:-1]) @ self.inverse
            result[rows] = np.einsum("ij,ij->i", q, q)
        return result

    def submodel_rss(self, columns: Sequence[int]) -> float:
        """The RSS of y on these columns, among which is the intercept if there is one."""
        packed = lapack.dgeqrf(self.r.take([*columns, -1], axis=1), overwrite_a=True)[0]
        return float(packed[len(columns), -1] ** 2)


def _refuse_tiny(lengths: Floats, names: Sequence[str]) -> None:
    for name, length in zip([*names, "the response"], lengths, strict=True):
        if 0 < length < SMALLEST:
            raise DataError(f"All values of {name!r} are below {SMALLEST:g}: change the unit.")
    if zero := [name for name, length in zip(names, lengths, strict=False) if not length]:
        raise DataError(
            f"Constant at zero, so without a coefficient: {listing(zero)}. "
            "In an interaction, that is a combination of levels with no rows."
        )


def _collinear(r: Floats, names: Sequence[str], intercept: bool) -> DataError:
    """Name each column of `r` (of unit length) that those before it determine."""
    kept, faults = [0], []
    for j in range(1, len(r)):
        m, small = len(kept), triangle(r[:, [*kept, j]])
        weights = np.abs(lapack.dtrtrs(small[:m, :m], small[:m, m])[0])
        if abs(small[m, m]) * COLLINEAR > 2 * (1 + weights.sum()):
            kept.append(j)
            continue
        involved = [i for i, w in zip(kept, weights, strict=True) if w > 1e-9 * weights.max()]
        if intercept and involved == [0]:
            faults.append(f"{names[j]!r} is constant, so it repeats the intercept")
        else:
            faults.append(f"{names[j]!r} is collinear with {listing(names[i] for i in involved)}")
        if len(faults) == 5:
            break
    return DataError(f"The coefficients cannot be told apart: {'; '.join(faults)}.")


def solve(x: Floats, y: Floats, qr: Factorisation) -> tuple[Floats, Floats]:
    """The coefficients and residuals. Residuals that are mere rounding error become zero."""
    coef = qr.coef
    residuals = y - x.dot(coef)
    size = math.hypot(qr.lengths[-1], *(coef * qr.lengths[:-1]).tolist())
    noise = abs(qr.r[-1, -1])
    if qr.condition > REFINE_ABOVE or size > REFINE_ABOVE * noise:
        # Rounding grows by κ + κ² ‖r‖/size in the coefficients, and by size/‖r‖ in the residuals.
        share = noise / size if noise > EPS * size else EPS**2
        gain = 4 * max(qr.condition * (1 + qr.condition * share), 1 / share)
        for _ in range(10):
            step = _refine(x, y, qr, coef, residuals, gain)
            coef = coef + step
            # Each pass shrinks the error by about the condition number times EPS.
            if (
                np.abs(step) * qr.condition**2 <= np.abs(coef) + EPS * size / qr.lengths[:-1]
            ).all():
                break
        if np.linalg.norm(qr.weighted(residuals)) <= 2 * EPS * size:
            residuals[slice(None) if qr.weights is None else qr.weights > 0] = 0
            coef[np.abs(coef) <= 2 * EPS * qr.lengths[-1] * np.hypot.reduce(qr.root, axis=1)] = 0
    return coef, residuals


def _refine(
    x: Floats, y: Floats, qr: Factorisation, coef: Floats, residuals: Floats, gain: float
) -> Floats:
    """One pass of Björck's refinement of r + Xβ = y, XᵀWr = 0, with sums `gain` times finer.

    Corrects `residuals` in place and returns the step for the coefficients.
    """
    k, weighted = len(coef), qr.weights is not None
    multiples = np.concatenate([-coef, [1, -1], [0] if weighted else []])
    gaps = np.empty(len(x))

    def sums(rows: slice) -> tuple[Floats, Floats]:
        """Fill in these rows' gaps y − r − Xβ. Return their parts of XᵀWr and of XᵀW gaps."""
        block = np.empty((len(multiples), len(y[rows])))
        block[:k], block[k], block[k + 1 :] = x[rows].T, y[rows], residuals[rows]
        if qr.weights is None:
            sliced = Sliced(block, gain)
            gaps[rows] = weighted_gaps = sliced.combine_rows(multiples)
        else:
            # Powers of two near √wᵢ give each row the size that it has in the fit, exactly.
            weights = qr.weights[rows]
            powers = np.ldexp(1.0, np.frexp(weights)[1] // 2)
            block[-1] *= weights / powers**2
            sliced = Sliced(block * (powers * (weights > 0)), gain)
            gaps[rows] = sliced.combine_rows(multiples) / powers
            weighted_gaps = gaps[rows] * weights
        block[:k] -= qr.shift[:k, None]
        return sliced.times_last_row()[:, :k], block[:k] @ weighted_gaps

    parts, pulls = zip(*map(sums, blocks(*x.shape)), strict=True)
    gradient = np.array([math.fsum(column) for column in np.concatenate(parts).T.tolist()])
    step = qr.root @ ((gradient - qr.shift[:k] * gradient[0] + sum(pulls)) @ qr.inverse)
    residuals += gaps - x @ step
    return step
