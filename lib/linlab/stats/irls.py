"""Maximum likelihood for a generalized linear model, by Newton's method (IRLS)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from linlab.stats.families import Binomial, Family, Poisson
from linlab.stats.inputs import SMALLEST, DataError, Floats, listing
from linlab.stats.solver import Factorisation, blocks

MOST_ITERATIONS = 100
WELL_CONDITIONED = 100  # the normal equations lose the square of this: 4 digits of 16


@dataclass(frozen=True)
class Maximum:
    coef: Floats
    root: Floats  # W with W Wᵀ the covariance of the coefficients
    shift: Floats  # a point near the means of the columns
    shifted_coef: Floats  # the coefficients of the columns less that point
    deviance: float
    iterations: int

    def eta(self, x: Floats, offset: Floats | float) -> Floats:
        """The linear predictor, with the same bits for a row wherever it stands.

        `x @ coef` rounds a row by its place in the matrix, which would break tied scores.
        """
        total = np.zeros(len(x))
        for rows in blocks(*x.shape):
            part = total[rows]
            for term in ((x[rows] - self.shift) * self.shifted_coef).T:
                part += term
        return total + offset


@dataclass(frozen=True)
class _Basis:
    """Columns q that span the design's: q = X · root = (X − shift) · inverse, and qᵀq = rᵀr."""

    q: Floats
    r: Floats
    root: Floats
    inverse: Floats
    shift: Floats


def _own_basis(x: Floats) -> _Basis | None:
    """The design's own columns, if they are far from collinear."""
    n, k = x.shape
    if not 0 < k < n:
        return None
    gram = x.T @ x
    lengths, (r, failed) = np.sqrt(gram.diagonal()), lapack.dpotrf(gram)
    if failed or lengths.min() < SMALLEST:
        return None
    if not (lengths @ np.abs(lapack.dtrtri(r)[0])).max() <= WELL_CONDITIONED:
        return None
    identity = np.eye(k)
    return _Basis(x, r, identity, identity, np.zeros(k))


def maximize(
    x: Floats, offset: Floats | float, family: Family, names: Sequence[str], intercept: bool
) -> Maximum:
    if basis := _own_basis(x):
        with suppress(DataError):  # to name the cause takes every digit, so it is done below
            return _newton(x, basis, offset, family, names, intercept)
    # In an orthonormal basis, correlated columns cannot spoil the weighted normal equations.
    qr = Factorisation(x, family.y, names, intercept)
    basis = _Basis(qr.basis(x), np.eye(len(names)), qr.root, qr.inverse, qr.shift[:-1])
    return _newton(x, basis, offset, family, names, intercept)


def _newton(
    x: Floats,
    basis: _Basis,
    offset: Floats | float,
    family: Family,
    names: Sequence[str],
    intercept: bool,
) -> Maximum:
    q, pieces = basis.q, blocks(*x.shape)

    def cholesky(variances: Floats) -> Floats:
        information = np.zeros((len(names), len(names)))
        for rows in pieces:
            scaled = q[rows].T * np.sqrt(variances[rows])
            information += scaled.dot(scaled.T)
        factor, failed = lapack.dpotrf(information)
        if failed:
            raise _no_convergence()
        return factor

    eta = family.start()
    errors, variances = family.errors_and_variances(eta)
    even = variances.min() == variances.max()
    factor = basis.r * np.sqrt(variances[0]) if even else cholesky(variances)
    position = lapack.dpotrs(factor, (variances * (eta - offset) + errors) @ q)[0]
    if isinstance(family, Binomial) and not np.any(offset):
        # From even odds the first step falls short. Discriminant analysis says by about how much.
        explained = factor @ position
        position /= max(1 - explained @ explained / len(x), 1 / 3)
    ceiling, eta = eta.max() + 3, q @ position + offset
    if isinstance(family, Poisson) and eta.max() > ceiling:
        # A far-out row would take all the weight. Start from one common rate instead.
        rate = np.log(family.y.sum()) - np.logaddexp.reduce(np.broadcast_to(offset, len(x)))
        position = lapack.dpotrs(basis.r, rate * q.sum(axis=0))[0]
        eta = q @ position + offset
    errors, variances = family.errors_and_variances(eta)
    for iteration in range(2, MOST_ITERATIONS + 1):
        factor = cholesky(variances)
        step = lapack.dpotrs(factor, errors.dot(q))[0]
        change = q.dot(step)
        size = np.abs(change).max()
        if size < 1e-9 or (iteration > 10 and (np.abs(change) < 1e-9 * (1 + np.abs(eta))).all()):
            root = basis.root @ lapack.dtrtri(factor)[0]
            position += step
            coef, shifted_coef = basis.root @ position, basis.inverse @ position
            deviance = float(family.deviances(eta + change).sum())
            return Maximum(coef, root, basis.shift, shifted_coef, deviance, iteration)
        if size > 0.5:
            if _escapes(change, size, family):
                raise _separation(x, basis.root @ step, names, intercept)
            if iteration > 8 and family.escape.all() and (family.escape * (eta - offset) > 0).all():
                raise _separation(x, basis.root @ position, names, intercept)
        moved = eta + change
        errors, variances = family.errors_and_variances(moved)
        # Shorten a long step that passes the maximum and lands lower than it started.
        if size > 1 and errors @ change < 0:
            before = family.deviances(eta).sum() * (1 + 1e-12)
            while size > 1 and not family.deviances(moved).sum() <= before:
                step, change, size = step / 2, change / 2, size / 2
                moved = eta + change
            errors, variances = family.errors_and_variances(moved)
        position, eta = position + step, moved
    raise _no_convergence()


def _escapes(change: Floats, size: float, family: Family) -> bool:
    """Whether no row loses likelihood however far η goes this way: then there is no maximum."""
    if (family.escape * change).min() < -1e-9 * size:
        return False
    return bool((np.abs(change[family.escape == 0]) <= 1e-9 * size).all())


def _separation(x: Floats, direction: Floats, names: Sequence[str], intercept: bool) -> DataError:
    pull = np.abs(direction) * (x.max(axis=0) - x.min(axis=0) * intercept)
    culprits = [names[j] for j in np.argsort(-pull) if pull[j] > 1e-3 * pull.max()]
    return DataError(
        f"Separation: some outcomes are predicted perfectly by {listing(culprits)}, so the "
        "coefficients would be infinite. Merge rare levels, or leave the variable out."
    )


def _no_convergence() -> DataError:
    return DataError(
        "The fit did not converge. The outcomes may be all but separated, "
        "or a predictor or the offset may have extreme values."
    )
