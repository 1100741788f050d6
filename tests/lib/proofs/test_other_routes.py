"""Soundness of the routes that bring in theory of their own, against NumPy's linear algebra."""

import random

import numpy as np
import pytest

from tests.lib.proofs.corpus import THEOREMS
from tests.lib.proofs.mutants import mutate
from tests.lib.proofs.oracle import TOKEN, Oracle, claims

MUTANTS = 30


def qr(world):
    return dict(zip("QR", np.linalg.qr(world["X"]), strict=True))


def svd(world):
    u, sizes, rows = np.linalg.svd(world["X"], full_matrices=False)
    return {"U": u, "S": np.diag(sizes), "V": rows.T}


def spectral(world):
    values, vectors = np.linalg.eigh(world["X"].T @ world["X"])
    return {"P": vectors, "L": np.diag(values)}


def root(world):
    found = spectral(world)
    return {"S": found["P"] @ np.sqrt(found["L"]) @ found["P"].T}


def changes(world):
    return {"db0": 0.7, "db1": -1.9}


def standardised(world):
    u, v = world["x_i"] - world["xbar"], world["y_i"] - world["ybar"]
    return {"a": np.sqrt(world["Syy"] / world["Sxx"]), "u_i": u, "v_i": v}


def nothing(world):
    return {}


# The theorem, the values of the proof's own names, its first line, and the lines to mutate.
ROUTES = {
    "rank": (
        "trace_hat",
        nothing,
        "H projects onto the column space of X.",
        """H H = X inv(X'X) X'X inv(X'X) X' = X inv(X'X) X' = H
        H X = X inv(X'X) X'X = X
        rank(X) = rank(H X) <= rank(H) <= rank(X'X) = k
        rank(I - H) = n - rank(H) = n - k
        tr(H) = rank(H) = rank(X) = k""",
    ),
    "QR": (
        "trace_hat",
        qr,
        "By QR, X = Q R.",
        """X'X = R'Q'Q R = R'R
        H = Q R inv(R'R) R'Q' = Q Q'
        tr(H) = tr(Q Q') = tr(Q'Q) = tr(I_k) = k""",
    ),
    "SVD": (
        "trace_hat",
        svd,
        "By the SVD, X = U S V'.",
        """X'X = V S U'U S V' = V S^2 V'
        H = U S V' inv(V S^2 V') V S U' = U S V'V inv(S^2) V'V S U' = U U'
        tr(H) = tr(U'U) = tr(I_k) = k""",
    ),
    "spectral": (
        "trace_hat",
        spectral,
        "By the spectral theorem, X'X = P L P'.",
        """inv(X'X) = P inv(L) P'
        tr(H) = tr(X P inv(L) P'X') = tr(inv(L) P'X'X P) = tr(inv(L) L) = tr(I_k) = k""",
    ),
    "root": (
        "trace_hat",
        root,
        "Take the square root, X'X = S S.",
        """H = X inv(S) inv(S) X'
        tr(H) = tr(inv(S) X'X inv(S)) = tr(inv(S) S S inv(S)) = tr(I_k) = k""",
    ),
    "differential": (
        "first_order",
        changes,
        "Take the differential.",
        """diff(RSS, b0)*db0 + diff(RSS, b1)*db1 = -2*sum((y_i - b0 - b1*x_i)*(db0 + x_i*db1))
        sum(y_i - b0 - b1*x_i) = 0
        sum(x_i*(y_i - b0 - b1*x_i)) = 0""",
    ),
    "triangle": (
        "rho_bounded",
        standardised,
        "By AM-GM, with a = sqrt(Syy/Sxx), u_i = x_i - xbar and v_i = y_i - ybar:",
        """abs(Sxy) <= sum(abs(u_i)*abs(v_i))
        2*sum(abs(u_i)*abs(v_i)) <= a*sum(u_i^2) + sum(v_i^2)/a = a*Sxx + Syy/a = 2*sqrt(Sxx*Syy)
        abs(Sxy) <= sqrt(Sxx*Syy)
        rho^2 <= 1""",
    ),
    "stacked": (
        "ridge_matrix",
        nothing,
        "Stack the data.",
        """[[Z], [sqrt(lambda) I]]' [[Z], [sqrt(lambda) I]] = Z'Z + lambda I
        S = ([[y], [0]] - [[Z], [sqrt(lambda) I]] b)'([[y], [0]] - [[Z], [sqrt(lambda) I]] b)
        diff(S, b) = 2 (Z'Z + lambda I) b - 2 [[Z], [sqrt(lambda) I]]' [[y], [0]] = 0
        b = inv(Z'Z + lambda I) Z'y""",
    ),
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_accepted_line_is_true(route):
    name, more, opening, proof = ROUTES[route]
    theorem, oracle, rng = THEOREMS[name], Oracle(name, more), random.Random(route)
    assert theorem.check(f"{opening}\n{proof}").credit == 1
    names = sorted(oracle.worlds[0].keys() & TOKEN.findall(proof))
    confirmed = refused = 0
    for _ in range(MUTANTS):
        text = mutate(proof, names, [*theorem.spec()["facts"]], rng)
        report = theorem.check(f"{opening}\n{text}")
        unticked = {number - 1 for number, mark in report.marks if mark != "follows"}
        refused += report.credit < 1
        for number, *claim in claims(text):
            if number not in unticked:
                assert oracle.holds(*claim), f"accepted line {number} of:\n{text}"
                confirmed += 1
    assert confirmed > MUTANTS and refused > MUTANTS / 3


def test_a_decomposition_is_read_without_being_judged():
    proof = "By QR, X = Q R.\nH = Q Q'"
    assert THEOREMS["trace_hat"].check_syntax(proof).outcome == "well_formed"
