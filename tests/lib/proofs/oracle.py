"""Evaluates proof lines in floating point, sharing no code with the checker.

Each theorem has a world built from simulated data by the usual formulas. A line in plain ASCII is
turned into Python and evaluated there.
"""

import re
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from tests.lib.proofs.theory_worlds import CHANCE, FIRST, GROUP_SIZES, SECOND, WORLDS, along

TOKEN = re.compile(r"[A-Za-z]\w*|\d+\.?\d*|\*\*|\.T|\S")
RELATION = re.compile(r"([<>]=?|=)")


class Quantity:
    """An array over (outcome, i, j, row, column). `identity` marks a multiple of I."""

    def __init__(self, array, identity=False):
        self.array = np.asarray(array, dtype=float) + np.zeros((1, 1, 1, 1, 1))
        self.identity = identity

    def is_number(self):
        return self.array.shape[-2:] == (1, 1)

    def sized_like(self, other):
        return self.array * np.eye(other.array.shape[-1]) if self.identity else self.array

    def __add__(self, other):
        both = self.identity and other.identity
        return Quantity(self.sized_like(other) + other.sized_like(self), both)

    def __neg__(self):
        return Quantity(-self.array, self.identity)

    def __pos__(self):
        return self

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        if self.is_number() or other.is_number():
            product = Quantity(self.array * other.array)
            product.identity = (self.identity or other.identity) and product.is_number()
            return product
        return Quantity(self.array @ other.array)

    def __truediv__(self, other):
        return Quantity(self.array / other.array, self.identity)

    def __pow__(self, other):
        if self.is_number():
            return Quantity(self.array**other.array, self.identity)
        return Quantity(np.linalg.matrix_power(self.array, round(other.array.flat[0])))

    @property
    def T(self):
        return Quantity(self.array.swapaxes(-1, -2), self.identity)


def _derivative(function, name, world):
    """By central differences, with the functions worked out afresh at each point."""

    def at(place, step):
        moved = dict(world["raw"])
        moved[name] = moved[name] + step * np.eye(np.size(moved[name]))[place].reshape(
            np.shape(moved[name])
        )
        return function(_quantities(moved | moved["at"](moved))).array

    weights = {-2e-3: 1, -1e-3: -8, 1e-3: 8, 2e-3: -1}
    places = range(np.size(world["raw"][name]))
    slopes = [sum(w * at(place, step) for step, w in weights.items()) / 12e-3 for place in places]
    return Quantity(np.concatenate(slopes, -2 if slopes[0].shape[-2] == 1 else -1))


def _quantities(world):
    return {name: Quantity(value) for name, value in world.items() if name != "at"} | {"raw": world}


def _functions(is_grouped):
    sizes = along(FIRST, GROUP_SIZES) if is_grouped else 4
    present = {FIRST: along(FIRST, np.ones(7)), SECOND: along(SECOND, range(4)) < sizes}

    def total(axis):
        return lambda q: Quantity(np.where(present[axis], q.array, 0).sum(axis, keepdims=True))

    def mean(q):
        return Quantity(q.array.mean(CHANCE, keepdims=True), q.identity)

    def cov(a, b):
        return mean((a - mean(a)) * (b - mean(b)).T)

    def block(q, width):
        """A multiple of I, or a zero, has a row for each of the worlds' three coefficients."""
        return q.array * np.eye(3, width) if q.is_number() else q.array

    def matrix(*rows):
        if not all(row[0].is_number() for row in rows):
            width = max(cell.array.shape[-1] for (cell,) in rows)
            return Quantity(np.concatenate([block(cell, width) for (cell,) in rows], -2))
        cells = np.broadcast_arrays(*(cell.array for row in rows for cell in row))
        return Quantity(np.concatenate(cells, -1).reshape(*cells[0].shape[:3], len(rows), -1))

    return {
        "N": Quantity,
        "I": Quantity(1, identity=True),
        "matrix": matrix,
        "row": lambda *cells: cells,
        "sum": lambda q: total(SECOND if q.array.shape[SECOND] > 1 else FIRST)(q),
        "sum_i": total(FIRST),
        "sum_j": total(SECOND),
        # What is zero but for rounding has the root zero.
        "sqrt": lambda q: Quantity(np.sqrt(np.where(abs(q.array) < 1e-11, 0, q.array))),
        "abs": lambda q: Quantity(abs(q.array)),
        "inv": lambda q: Quantity(np.linalg.inv(q.array), q.identity),
        "det": lambda q: Quantity(np.linalg.det(q.array)[..., None, None]),
        "log": lambda q: Quantity(np.log(q.array)),
        "exp": lambda q: Quantity(np.exp(q.array)),
        "tr": lambda q: Quantity(np.trace(q.array, axis1=-2, axis2=-1)[..., None, None]),
        "rank": lambda q: Quantity(np.linalg.matrix_rank(q.array, 1e-8)[..., None, None]),
        "diff": _derivative,
        "E": mean,
        "Var": lambda q: cov(q, q),
        "Cov": cov,
    }


def _regression(rng, sign):
    n = 7
    x = rng.normal(rng.normal(0, 2), 1.5, n)
    y = rng.normal(0, 3) + 2 * sign * x + rng.normal(0, 1, n)
    b1, b0 = np.polyfit(x, y, 1)
    fitted, rho = b0 + b1 * x, np.corrcoef(x, y)[0, 1]
    sxx, syy, rss = n * x.var(), n * y.var(), ((y - fitted) ** 2).sum()
    s2, ess = rss / (n - 2), n * fitted.var()
    t = b1 / np.sqrt(s2 / sxx)
    sequences = {"x_i": x, "y_i": y, "yhat_i": fitted, "e_i": y - fitted}
    return {name: along(FIRST, values) for name, values in sequences.items()} | {
        **{"n": n, "p": 1, "b0": b0, "b1": b1, "rho": rho, "xbar": x.mean(), "ybar": y.mean()},
        **{"Sxx": sxx, "Syy": syy, "Sxy": n * np.cov(x, y, ddof=0)[0, 1], "s2": s2},
        **{"s_x": x.std(ddof=1), "s_y": y.std(ddof=1), "RSS": rss, "ESS": ess, "TSS": syy},
        **{"t": t, "t_slope": t, "t_corr": rho * np.sqrt((n - 2) / (1 - rho**2)), "F": ess / s2},
        **{"R2": rho**2, "R2adj": 1 - s2 / y.var(ddof=1)},
        **_rivals(rng, x, y, fitted),
        **{"X": np.c_[np.ones(n), x], "y": y[:, None], "betahat": [[b0], [b1]]},
    }


def _rivals(rng, x, y, fitted):
    """Another line, and the predictor in other units."""
    (c0, c1, a), c = rng.normal(0, 2, 3), rng.uniform(2, 3)
    z = a + c * x
    return {
        **{"c0": c0, "c1": c1, "Q": ((y - c0 - c1 * x) ** 2).sum(), "a": a, "c": c},
        **{"d_i": along(FIRST, fitted - c0 - c1 * x), "z_i": along(FIRST, z), "zbar": z.mean()},
        **{"Szz": 7 * z.var(), "b_x": np.polyfit(x, y, 1)[0], "b_z": np.polyfit(z, y, 1)[0]},
    }


def _indicator(rng, sign):
    u, v = rng.normal(sign, 1, 7), rng.normal(0, 2, 4)
    b1, b0 = np.polyfit([0] * 7 + [1] * 4, np.r_[u, v], 1)
    return {
        **{"u_i": along(FIRST, u), "v_j": along(SECOND, v), "n1": 7, "n2": 4},
        **{"ubar": u.mean(), "vbar": v.mean(), "b0": b0, "b1": b1},
    }


def _random_pair(rng, sign):
    x = rng.normal(sign, 1, 6)
    y = sign * x + rng.normal(0, 1, 6)
    means = {"mu": x.mean(), "mu_X": x.mean(), "mu_Y": y.mean()}
    return {"X": along(CHANCE, x), "Y": along(CHANCE, y), **means}


def _two_groups(rng, sign):
    x, y = rng.normal(sign, 1, 7), rng.normal(0, 2, 4)
    both = np.r_[x, y]
    total, within = 11 * both.var(), 7 * x.var() + 4 * y.var()
    return {
        **{"x_i": along(FIRST, x), "y_j": along(SECOND, y), "n1": 7, "n2": 4},
        **{"xbar": x.mean(), "ybar": y.mean(), "m": both.mean()},
        **{"TSS": total, "WSS": within, "BSS": total - within},
    }


def _ridge(rng, sign):
    x = rng.normal(0, 1, 7)
    y, penalty = sign * x + rng.normal(0, 1, 7), rng.uniform(1, 3)
    (ridge,) = np.linalg.lstsq(np.r_[x, np.sqrt(penalty)][:, None], np.r_[y, 0])[0]
    return {
        **{"x_i": along(FIRST, x), "y_i": along(FIRST, y), "n": 7, "lambda": penalty},
        **{"Sxx": x @ x, "Sxy": x @ y, "b_ridge": ridge, "b_ols": x @ y / (x @ x)},
    }


def _linear_model(rng, sign):
    x, beta, sigma = rng.normal(sign, 1, (7, 3)), rng.normal(0, 1, (3, 1)), rng.uniform(1.2, 2)
    rotation = np.linalg.qr(rng.normal(size=(7, 7)))[0]
    eps = (np.r_[rotation, -rotation] * sigma * np.sqrt(7)).reshape(14, 1, 1, 7, 1)
    y, basis = x @ beta + eps, np.linalg.qr(x)[0]
    return {
        **{"X": x, "beta": beta, "sigma": sigma, "eps": eps, "y": y},
        **{"betahat": np.linalg.pinv(x) @ y, "H": basis @ basis.T},
        **{"yhat": basis @ basis.T @ y, "e": y - basis @ basis.T @ y},
    }


def _ridge_model(rng, sign):
    world, penalty = _linear_model(rng, sign), rng.uniform(1, 3)
    z = world["X"]
    ridge = np.linalg.pinv(np.r_[z, np.sqrt(penalty) * np.eye(3)])[:, :7] @ world["y"]
    return world | {"Z": z, "M": z.T @ z + penalty * np.eye(3), "lambda": penalty, "betahat": ridge}


_WORLDS = WORLDS | {
    "variance_shortcut": _random_pair,
    "covariance_shortcut": _random_pair,
    "between_within": _two_groups,
    "ridge": _ridge,
    "indicator": _indicator,
    "ridge_bias": _ridge_model,
    "short_cut": _linear_model,
    "beta_moments": _linear_model,
    "hat_matrix": _linear_model,
}


class Oracle:
    def __init__(self, theorem, more=lambda world: {}):
        """`more` gives, for a world, the values of names that a proof brings in."""
        rng, build = np.random.default_rng(1), _WORLDS.get(theorem, _regression)
        self.holds = cache(self._holds)
        self.functions = _functions(theorem == "anova_split")
        worlds = (build(rng, sign) for sign in (1, -1) * 4)
        self.worlds = [_quantities(world | more(world)) for world in worlds]

    def reads(self, expression):
        words = [token for token in TOKEN.findall(expression) if token[0].isalpha()]
        known = all(word in self.worlds[0] or word in self.functions for word in words)
        depths = accumulate((c in "([") - (c in ")]") for c in expression)
        if any(c == "," and not depth for c, depth in zip(expression, depths, strict=True)):
            return False
        return known and re.fullmatch(r"[A-Za-z0-9_ +\-*/^@'.,()\[\]]+", expression) is not None

    def _python(self, expression):
        tokens, code, previous, rows = TOKEN.findall(expression), "", "(", []
        for token, following in pairwise([*tokens, ""]):
            ends = previous in (")", "]", "'", ".T") or previous[0].isalnum()
            called = previous in self.functions and previous != "I"
            if ends and not called and (token in "([" or token[0].isalnum()):
                code += "*"
            if token == "[":
                kind = "row" if rows[-1:] == ["matrix"] else "matrix" if following == "[" else ""
                rows.append(kind)
                code += kind + "("
            elif token == "]":
                rows.pop()
                code += ")"
            elif token[0].isdigit():
                code += f"N({token})"
            elif token in self.worlds[0]:
                code += f"world[{token!r}]"
            else:
                code += {"^": "**", "'": ".T", "@": "*"}.get(token, token)
            code += "lambda world: " if previous == "diff" else ""
            previous = token
        # The variable of a derivative is passed by its name.
        return re.sub(r",world\[('\w+')\]\)", r",\1,world)", code) if "diff" in code else code

    def _holds(self, left, relation, right):
        """Whether both sides are defined and so related, in worlds with slopes of both signs."""
        sides = [compile(self._python(side), "<proof>", "eval") for side in (left, right)]
        for world in self.worlds:
            with np.errstate(all="ignore"):
                a, b = (eval(side, {**self.functions, "world": world}) for side in sides)
                a, b = a.sized_like(b), b.sized_like(a)
            close = np.isclose(a, b, rtol=1e-6, atol=1e-6)
            beyond = {"<": a < b, ">": a > b, "=": False}[relation[0]] & ~close
            if not np.all(np.isfinite(a) & np.isfinite(b) & (beyond | (close & ("=" in relation)))):
                return False
        return True


def split(line):
    """A line's label, its expressions (the first is blank if it continues), the relations between
    them, and its citations.
    """
    label, body, cites = re.fullmatch(r"(\s*\w+:)?(.*?)( by .*)?", line).groups("")
    parts = RELATION.split(body)
    return label, parts[::2], parts[1::2], cites


def claims(text):
    """Each step of a proof as (line number, left, relation, right)."""
    last = None
    for number, line in enumerate(text.strip().splitlines(), 1):
        _, members, relations, _ = split(line)
        if not members[0].strip():
            members[0] = last
        for (left, right), relation in zip(pairwise(members), relations, strict=True):
            yield number, left, relation, right
        last = members[-1]
