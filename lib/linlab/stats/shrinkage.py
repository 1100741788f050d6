"""Exact ridge and lasso solutions for centred columns, at many penalties at once."""

import numpy as np
from scipy.linalg import lapack

from linlab.stats.inputs import DataError, Floats
from linlab.stats.solver import blocks, triangle


def ridge_slopes(x: Floats, y: Floats, penalties: Floats) -> Floats:
    """A row of slopes for each λ, minimizing RSS + λ Σβⱼ²."""
    # Triangles of blocks of rows have the same cross-products as the rows, in far less memory.
    if len(pieces := blocks(*x.shape)) > 1:
        small = np.vstack([triangle(np.column_stack([x[rows], y[rows]])) for rows in pieces])
        x, y = small[:, :-1], small[:, -1]
    u, s, vt, failed = lapack.dgesdd(x, full_matrices=False)
    if failed:
        raise DataError("The ridge fit did not converge: some values may be extreme.")
    rank = np.count_nonzero(s > 1e-14 * s[0])
    s, effects = s[:rank], y.dot(u)[:rank]
    return (s * effects / (s * s + penalties[:, None])).dot(vt[:rank])


def lasso_slopes(x: Floats, y: Floats, penalties: Floats) -> Floats:
    """A row of slopes for each λ, minimizing RSS/(2n) + λ Σ|βⱼ|."""
    knots, slopes = _lasso_knots(x.T @ x / len(x), y @ x / len(x), penalties.min())
    # The path is linear between the knots where a variable enters or leaves.
    position = np.interp(-penalties, -knots, np.arange(len(knots)))
    before = position.astype(int)
    after = np.minimum(before + 1, len(knots) - 1)
    return slopes[before] + (position - before)[:, None] * (slopes[after] - slopes[before])


def _lasso_knots(gram: Floats, pull: Floats, lowest: float) -> tuple[Floats, Floats]:
    """Follow the solution down from the λ where all slopes are zero (Efron and others' LARS)."""
    p = len(pull)
    beta, signs = np.zeros(p), np.zeros(p)
    penalty = float(np.abs(pull).max())
    knots, path = [penalty], [beta]
    # The margin keeps rounding from leaving a slope of 1e-17 at the first knot.
    if penalty * (1 - 1e-14) <= lowest:
        return np.array(knots), np.array(path)
    knots[0] *= 1 - 1e-14
    first = np.abs(pull).argmax()
    signs[first] = np.sign(pull[first])
    sides = np.array([[1.0], [-1.0]])
    for _ in range(50 * p + 100):
        active = signs.nonzero()[0]
        _, solved, failed = lapack.dposv(gram[active[:, None], active], signs[active])
        if failed:
            break
        direction = np.zeros(p)
        direction[active] = solved
        # How far λ can fall before each variable enters with either sign, or leaves.
        falls = np.full((3, p), np.inf)
        closing = 1 - sides * gram.dot(direction)
        room = np.maximum(penalty - sides * (pull - gram.dot(beta)), 0)
        np.divide(room, closing, out=falls[:2], where=(closing > 1e-10) & (signs == 0))
        np.divide(-beta, direction, out=falls[2], where=direction * signs < 0)
        event, j = divmod(int(falls.argmin()), p)
        fall = max(falls[event, j], 0)
        if fall >= (penalty - lowest) * (1 - 1e-10):
            return np.array([*knots, lowest]), np.array(
                [*path, beta + (penalty - lowest) * direction]
            )
        beta, penalty = beta + fall * direction, penalty - fall
        signs[j] = (1, -1, 0)[event]
        beta[j] = 0
        if penalty < knots[-1]:
            knots.append(penalty)
            path.append(beta)
    raise DataError("The lasso did not converge: some columns are all but collinear.")
