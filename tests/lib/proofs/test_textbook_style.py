"""Steps of the kinds that textbooks print, each beside a twin that must not earn full marks."""

import re
from pathlib import Path

import pytest

from linlab.proofs import Theorem
from tests.lib.proofs.corpus import THEOREMS

COLUMN, SQUARE, DESIGN = ["n", 1], ["n", "n"], ["n", "k"]
RESCALED = Theorem(
    matrices={"X": DESIGN, "Z": DESIGN, "S": SQUARE, "Q": SQUARE, "C": ["k", "k"]},
    facts={"cov": "C = inv(Z'Z)", "scaled": "Z = S X", "symmetric": "S' = S", "root": "S S = Q"},
    invertible="Z'Z",
    goals="C = inv(X'Q X)",
)
WEIGHTED = Theorem(
    scalars="f",
    matrices={"S": SQUARE, "Q": SQUARE, "u": COLUMN, "b": COLUMN},
    functions={"f": "b"},
    facts={
        "loss": "f = (S b)'(S b) - 2 u'b",
        "root": "S'S = Q",
        "flat": "diff(f, b) = 0",
    },
    invertible="Q",
    goals="b = inv(Q) u",
)
RATE = Theorem(
    scalars="l m ybar",
    sequences={"n": "y_i"},
    functions={"l": "m"},
    facts={
        "loglik": "l = sum(y_i)*log(m) - n*m",
        "flat": "diff(l, m) = 0",
        "mean": "ybar = sum(y_i)/n",
    },
    assume="m > 0",
    goals="m = ybar",
)
RATE_PROOF = "diff(l, m) = sum(y_i)/m - n = 0, so m = sum(y_i)/n = ybar."
SHRUNK = Theorem(
    scalars="mu c Bias",
    random="T U",
    facts={"shrunk": "U = c*T", "mean": "E(T) = mu", "bias": "Bias = E(U) - mu"},
    goals="Bias = (c - 1)*mu",
)
SHARE = Theorem(
    scalars="n SSE MSE v r d b0 b1",
    facts={"mse": "MSE = SSE/(n - 2)", "sse": "SSE = (n - 2)*(v - d^2)", "r": "r = d/sqrt(v)"},
    assume=["n > 2", "v > 0"],
    goals="MSE = v*(1 - r^2)",
)
SPREAD = Theorem(
    scalars="m s t",
    sequences={"n": "u_i"},
    facts={
        "length": "t = sqrt(sum((u_i - m)^2))",
        "sd": "s = sqrt(sum((u_i - m)^2)/n)",
    },
    goals="t^2 = n*s^2",
)
GROUPS = Theorem(
    scalars="Q c",
    sequences={"k": "n_i a_i t_i", "n_i": "y_ij"},
    functions={"Q": "a_i"},
    facts={
        "loss": "Q = sum_i(sum_j((y_ij - a_i)^2)) + c*sum_i(a_i^2)",
        "flat": "diff(Q, a_i) = 0",
        "total": "t_i = sum_j(y_ij)",
    },
    assume="c > 0",
    goals="a_i = t_i/(n_i + c)",
)
GROUPS_START = "diff(Q, a_i) = -2*sum_j(y_ij - a_i) + 2*c*a_i = 0\n"
CORRECTED = Theorem(
    scalars="v",
    sequences={"n": "e_i"},
    random="e_i A B",
    facts={"A": "A = sum(e_i^2)/n", "B": "B = sum(e_i^2)/(n - 2)", "low": "E(A) = (n - 2)*v/n"},
    assume="n > 2",
    goals="E(B) = v",
)
CORRECTED_MEAN = "E(n/(n - 2)*A) = n/(n - 2)*E(A) = v.\n"
PAIRED = """diff(l, m) = (y + u - 2 m)/v = 0, so m = (y + u)/2.
diff(l, v) = -n/v {} ((y - m)'(y - m) + (u - m)'(u - m))/(2*v^2) = 0
v = ((y - m)'(y - m) + (u - m)'(u - m))/(2*n)"""

# Each is (theorem, a proof, its twins).
PAIRS = {
    "facts are put into an inverse": (
        RESCALED,
        "C = inv(Z'Z) = inv(X'S'S X) = inv(X'S S X) = inv(X'Q X)",
        [
            "C = inv(Z'Z) = inv(X'S X) = inv(X'Q X)",
            "C = inv(Z'Z) = inv(X'S'S X) = inv(X'Q Q X) = inv(X'Q X)",
            "C = inv(X'Q X)",
        ],
    ),
    "the root of a matrix is a remark": (
        RESCALED,
        "Here $S = Q^{1/2}$. C = inv(Z'Z) = inv(X'S'S X) = inv(X'S S X) = inv(X'Q X)",
        ["C = inv(Z'Z) = inv(X'Q^{1/2} Q^{1/2} X) = inv(X'Q X)"],
    ),
    "a rewritten function is differentiated": (
        WEIGHTED,
        "f = b'S'S b - 2 u'b = b'Q b - 2 u'b\ndiff(f, b) = 2 Q b - 2 u\nQ b = u\nb = inv(Q) u",
        [
            "f = b'S'S b - 2 u'b = b'Q b - 2 u'b\ndiff(f, b) = Q b - u\nQ b = u\nb = inv(Q) u",
            "f = b'Q b - 2 u'b = -u'b\ndiff(f, b) = -u\nQ b = u\nb = inv(Q) u",
        ],
    ),
    "a likelihood is left unread": (
        RATE,
        r"$L = \prod_i p(y_i \mid m)$, and so $l = \log L = \sum_i y_i \log(m) - n m$. "
        + RATE_PROOF,
        [
            r"$L = \prod_i p(y_i \mid m)$, and $l = \log L = \sum_i y_i \log(m) + n m$. "
            + RATE_PROOF,
            r"$l = \log p(y \mid m) = \sum_i z_i \log(m) - n m$. " + RATE_PROOF,
            r"$m = \operatorname*{arg\,max}_m l = \bar y$",
        ],
    ),
    "probabilities and maximisers are left unread": (
        RATE,
        r"Here $\Pr(y_i = 0) = e^{-m}$ and $m = \operatorname*{arg\,max}_{m} l$; $X_0 = 1_n$. "
        + RATE_PROOF,
        [RATE_PROOF + r" Also $m = \arg\max_m l = 2 \bar y$.", RATE_PROOF + " Also m = sqt(m^2)."],
    ),
    "an expectation has a subscript": (
        SHRUNK,
        r"$\mathrm{Bias} = \mathrm{E}_{\mu}[U] - \mu = c E_T(T) - \mu = (c - 1)\mu$",
        [r"$\mathrm{Bias} = \mathrm{E}_{\mu}[U] - \mu = E_T(T) - \mu = (c - 1)\mu$"],
    ),
    "a left side is restated, and has arguments": (
        SHARE,
        "MSE = SSE(b0, b1)/(n - 2), where SSE(b0, b1) = (n - 2)*(v - d^2). So MSE = v - d^2.\n"
        "Thus MSE = v*(1 - r^2).",
        [
            "MSE = SSE/(n - 2). SSE = (n - 2)*(v - d^2). r = d/sqrt(v). So MSE = v*(1 - r^2).",
            "MSE = SSE(b0, b1)/(n - 2) = SSE(b1, b0)/(n - 2) = v - d^2 = v*(1 - r^2)",
        ],
    ),
    "a rule about correlations is quoted": (
        SHARE,
        "As Corr(U, V) = Cov(U, V)/sqrt(Var(U) Var(V)), we get\n"
        "MSE = SSE/(n - 2) = v - d^2 = v*(1 - r^2)",
        ["As Corr(U, V) = Cov(U, V)/sqrt(Var(U) Var(V)), we get MSE = v*(1 - r^2)"],
    ),
    "a sum of squares has a root": (
        SPREAD,
        "t^2 = sum((u_i - m)^2) = n*s^2",
        ["t^2 = sqrt(sum(u_i^2 - m^2))^2 + n*m^2 + sum(m^2 - 2*u_i*m) = n*s^2"],
    ),
    "a derivative by each group's level, ending on a definition": (
        GROUPS,
        GROUPS_START + "a_i = sum_j(y_ij)/(n_i + c)",
        [
            GROUPS_START + "(n_i + c)*a_i = sum_j(y_ij)",
            GROUPS_START + "a_i = sum_j(y_ij)/(n_i + c), and I cannot go on.",
            "diff(Q, a_i) = -2*sum_i(sum_j(y_ij - a_i)) + 2*c*sum_i(a_i)\na_i = t_i/(n_i + c)",
            "a_i = sum_j(y_ij)/(n_i + c)",
        ],
    ),
    "a chain ends on two definitions, and a closing sentence": (
        Theorem(
            scalars="a b c u v w",
            facts={"a": "a = w^2", "w": "w = u + v", "parts": ["b = u*v", "c = u^2 + v^2"]},
            goals="a = 2*b + c",
        ),
        "a = w^2 = (u + v)^2 = 2*u*v + u^2 + v^2, and these are the two parts.",
        [
            "a = w^2 = (u + v)^2 = 2*u*v + u^2 + v^2",
            "a = w^2 = (u + v)^2, and these are the two parts.",
        ],
    ),
    "a distribution has its own name": (
        RATE,
        r"$f(y_i; m) = \mathrm{Po}(y_i; m) = m^{y_i} e^{-m}/(y_i!)$, and $W_1 = W$. " + RATE_PROOF,
        [
            r"$\mathrm{Po}(y_i; m) = m = 2 m$. " + RATE_PROOF,
            "Note (m; m = 2*m). " + RATE_PROOF,
        ],
    ),
    "a function has a column and a number as its variables": (
        Theorem(
            scalars="l v n",
            matrices={"y": COLUMN, "m": COLUMN, "u": COLUMN},
            functions={"l": "m v"},
            facts={
                "loglik": "l = -n*log(v) - ((y - m)'(y - m) + (u - m)'(u - m))/(2*v)",
                "by_m": "diff(l, m) = 0",
                "by_v": "diff(l, v) = 0",
            },
            assume=["v > 0", "n > 0"],
            goals=["m = (y + u)/2", "v = ((y - m)'(y - m) + (u - m)'(u - m))/(2*n)"],
        ),
        PAIRED.format("+"),
        [PAIRED.format("-"), PAIRED.format("+") + "\ndiff(diff(l, v), m) = 0"],
    ),
    "a covariance matrix is called Sigma, and a mean square is not negative": (
        Theorem(
            matrices={"z": COLUMN, "c": COLUMN, "M": SQUARE},
            random="z",
            facts={"moments": "M = E(z z')"},
            goals="c'M c >= 0",
        ),
        r"Neither $|M|$ nor $\det(2 M) = 2^n \det(M)$ matters, nor $\Sigma(z) = M - E(z) E(z)'$. "
        "c'M c = E(c'z z'c) = E((c'z)^2) >= 0",
        [
            r"$\Sigma(z) = M$. c'M c = E(c'z z'c) = E((c'z)^2) >= 0",
            "c'M c = E(c'z z'c) = E((c'z)^2) > 0",
        ],
    ),
    "columns stand side by side": (
        Theorem(
            sequences={"n": "u_i v_i"},
            matrices={"Z": ["n", 2], "G": [2, 2]},
            notation={"a": "rows(u_i)", "c": "rows(v_i)"},
            facts={"gram": "G = Z'Z", "design": "Z = rows(u_i, v_i)"},
            goals="G = [[a'a, a'c], [a'c, c'c]]",
        ),
        "G = Z'Z = [[a'], [c']] [[a, c]] = [[a'a, a'c], [a'c, c'c]]",
        [
            "G = Z'Z = [[c'], [a']] [[a, c]] = [[a'a, a'c], [a'c, c'c]]",
            "G = Z'Z = [[a', c']] [[a], [c]] = [[a'a, a'c], [a'c, c'c]]",
        ],
    ),
    "the errors are called E": (
        Theorem(
            matrices={"E": COLUMN, "F": COLUMN, "A": SQUARE},
            random="E F",
            facts={"mixed": "F = A E", "centred": "E(E) = 0"},
            goals="E(F) = 0",
        ),
        "E(F) = E(AE) = A E(E) = 0",
        ["E(F) = AE = 0"],
    ),
    "an estimator is shown to be what was averaged": (
        CORRECTED,
        CORRECTED_MEAN + "B = n/(n - 2)*A = n/(n - 2)*sum(e_i^2)/n = sum(e_i^2)/(n - 2)",
        [CORRECTED_MEAN, CORRECTED_MEAN + "B = n/(n - 2)*A"],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_step_stands_and_its_twins_do_not(name):
    theorem, proof, twins = PAIRS[name]
    assert theorem.verify() == []
    report = theorem.check(proof)
    assert report.credit == 1, report.message
    assert [twin for twin in twins if theorem.check(twin).credit == 1] == []


def test_what_cannot_be_read_is_shown_and_is_blamed_only_if_the_proof_falls_short():
    likelihood = r"$L = \prod_i f(y_i; m)$" + "\n"
    whole, short = RATE.check(likelihood + RATE_PROOF), RATE.check(likelihood)
    assert (1, "aside") in whole.marks
    assert "not confirmed" in whole.html()
    assert RATE.check(f"{RATE_PROOF}\np(y | m)\n= exp(-n*m)").marks[-1] == (3, "aside")
    assert (short.problem, short.line) == ("notation the checker lacks", 1)


@pytest.mark.parametrize("name", ["x_i", "p_i"])
def test_an_index_does_not_make_a_greek_letter(name):
    theorem = Theorem(scalars="a b pi", facts={"a": "a = 2*b", "b": "b = pi"}, goals="a = 2*pi")
    assert f"`{name}` is not a name" in theorem.check(f"a + {name} = 2*b + {name}").message


@pytest.mark.parametrize(("corner", "mark"), [("n", "follows"), ("1", "refused")])
def test_brackets_may_be_drawn_around_a_matrix(corner, mark):
    entries = rf"{corner} & \sum x_i \\ \sum x_i & \sum x_i^2"
    line = rf"$X'X = \left[ \begin{{matrix}} {entries} \end{{matrix}} \right]$"
    assert THEOREMS["matrix_to_simple"].check(line).marks == ((1, mark),)


def test_numbers_are_found_for_a_likelihood_with_positive_data():
    theorem = Theorem(
        scalars="l m T C",
        sequences={"n": "t_i c_i"},
        functions={"l": "m"},
        facts={
            "loglik": "l = sum(c_i*log(m*t_i) - m*t_i)",
            "flat": "diff(l, m) = 0",
            "totals": ["T = sum(t_i)", "C = sum(c_i)"],
        },
        assume=["m > 0", "t_i > 0", "C > 0"],
        goals="m = C/T",
    )
    assert theorem.verify() == []


def test_the_examples_for_instructors_run():
    page = (Path(__file__).parents[3] / "docs" / "theorems.md").read_text(encoding="utf-8")
    first, second = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(first + second, {})
