"""Maximum likelihood for a generalized linear model, by Newton's method (IRLS)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from linlab.stats.families import Binomial, Family, Poisson
from linlab.stats.inputs import DataError, Floats, listing
from linlab.stats.solver import Factorisation, blocks

MOST_ITERATIONS = 100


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


def maximize(
    x: Floats, offset: Floats | float, family: Family, names: Sequence[str], intercept: bool
) -> Maximum:
    # In an orthonormal basis, correlated columns cannot spoil the weighted normal equations.
    qr = Factorisation(x, family.y, names, intercept)
    q, pieces = qr.basis(x), list(blocks(*x.shape))

    def cholesky(variances: Floats) -> Floats:
        information = np.zeros((len(names), len(names)))
        for rows in pieces:
            information += (q[rows].T * variances[rows]) @ q[rows]
        factor, failed = lapack.dpotrf(information)
        if failed:
            raise _no_convergence()
        return factor

    eta = family.start()
    errors, variances = family.errors_and_variances(eta)
    even = variances.min() == variances.max()
    factor = np.eye(len(names)) * np.sqrt(variances[0]) if even else cholesky(variances)
    position = lapack.dpotrs(factor, (variances * (eta - offset) + errors) @ q)[0]
    if isinstance(family, Binomial) and not np.any(offset):
        # From even odds the first step falls short. Discriminant analysis says by about how much.
        position *= variances[0] / max(qr.r[-1, -1] ** 2 / len(x), variances[0] / 3)
    ceiling, eta = eta.max() + 3, q @ position + offset
    if isinstance(family, Poisson) and eta.max() > ceiling:
        # A far-out row would take all the weight. Start from one common rate instead.
        rate = np.log(family.y.sum()) - np.logaddexp.reduce(np.broadcast_to(offset, len(x)))
        position = rate * q.sum(axis=0)
        eta = q @ position + offset
    errors, variances = family.errors_and_variances(eta)
    for iteration in range(2, MOST_ITERATIONS + 1):
        factor = cholesky(variances)
        step = lapack.dpotrs(factor, errors @ q)[0]
        change = q @ step
        size = np.abs(change).max()
        if size < 1e-9 or (iteration > 10 and (np.abs(change) < 1e-9 * (1 + np.abs(eta))).all()):
            root = qr.root @ lapack.dtrtri(factor)[0]
            position += step
            coef, shifted_coef = qr.root @ position, qr.inverse @ position
            deviance = float(family.deviances(eta + change).sum())
            return Maximum(coef, root, qr.shift[:-1], shifted_coef, deviance, iteration)
        if size > 0.5:
            if _escapes(change, size, family):
                raise _separation(x, qr.root @ step, names, intercept)
            if iteration > 8 and family.escape.all() and (family.escape * (eta - offset) > 0).all():
                raise _separation(x, qr.root @ position, names, intercept)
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
