"""A proof goes to a person if the checker cannot decide it, and only then."""

import pytest

from linlab.checking import CheckResult, Data, Namespace, Prove
from linlab.checking.sealed import seal, unseal
from linlab.checking.views import ScoreTable
from tests.lib.proofs.corpus import DRAWN, MODELS, THEOREMS

START = "tr(H) = tr(X inv(X'X) X')"
UNREAD = f"{START}\ntr(H) = nullity(I - H)\nSo tr(H) = k."


def with_remark(name, remark):
    return THEOREMS[name].check(f"{MODELS[name].strip()}\n{remark}")


def test_the_referral_names_the_line_and_leaves_the_credit():
    report = THEOREMS["trace_hat"].check(UNREAD)
    assert report.referral[:2] == ("unread", 2) and "nullity" in report.referral.reason
    assert report.credit < 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        "asdf = qwer\nzxc = 3",
        "@#$ = %^&\ntr(H) = k",
        "x" * 30_000,
        "tr(H) = k",
        "By eigenvalues, tr(H) = k.",
        "tr(H) = nullity(I - H) = k",
        f"{START}\ntr(H) = nullity(I - H)",
        f"We must show that tr(H) = k.\n{START}\ntr(H) = nullity(I - H)",
        f"{START}\ntr(H) = nullity(I - H)\nI cannot get tr(H) = k.",
        f"H = 2 H\n{UNREAD}",
        f"H = inv(X)\n{UNREAD}",
        f"Assume tr(H) = k.\n{UNREAD}",
        "As tr(AB) = tr(BA), tr(H) = tr(H'), and clearly tr(H) = k.",
    ],
    ids=lambda text: text[:50],
)
def test_a_blank_unfinished_refuted_circular_or_one_jump_proof_is_decided(text):
    report = THEOREMS["trace_hat"].check(text)
    assert report.credit < 1 and report.referral is None


@pytest.mark.parametrize(
    ("remark", "is_referred"),
    [
        ("Every projection has a trace of one.", True),
        ("A trace is always an integer.", True),
        ("Une trace est toujours un entier.", True),
        ("A product has a trace only when its factors are square.", True),
        ("A sum of squares is never negative.", False),
        ("We never used that H is symmetric.", False),
        ("This holds for every design that is of full rank.", False),
    ],
)
def test_a_general_rule_in_words_is_referred_unless_it_is_a_common_truth(remark, is_referred):
    report = with_remark("trace_hat", remark)
    assert report.credit == 1
    assert bool(report.referral and "general rule" in report.referral.reason) == is_referred


@pytest.mark.parametrize(
    ("remark", "is_right"),
    [
        ("Here ybar is a constant, so it has no variance.", False),
        ("Here xbar is a constant, so it has no variance.", True),
        ("Here ybar is a constant, so it comes out of the sum.", True),
    ],
)
def test_only_what_is_fixed_may_be_said_to_have_no_variance(remark, is_right):
    assert (with_remark("slope_variance", remark).credit == 1) == is_right


IN_WORDS = (
    "The trace of a product does not change when its factors turn in a cycle, so we may bring the "
    "last factor to the front. It then meets its own inverse, and what is left is an identity with "
    "as many rows as the design has columns. "
)


def test_an_argument_wholly_in_words_is_referred_unless_it_gives_up():
    check = THEOREMS["trace_hat"].check
    assert (check(IN_WORDS).credit, check(IN_WORDS).referral.kind) == (0, "words")
    assert check(IN_WORDS + "Here I am stuck.").referral is None


def test_a_general_rule_is_shown_whole():
    report = with_remark("trace_hat", "Hence every square matrix has a trace equal to its Rank.")
    assert "every square matrix has a trace equal to its Rank" in report.html()


def test_an_argument_by_eigenvalues_that_is_left_to_words_is_referred():
    text = (
        "H is symmetric and idempotent, so its eigenvalues are 0 or 1, and add up to the trace.\n"
        "tr(H) = rank(H)\nrank(H) = rank(X) = k\nSo tr(H) = k"
    )
    assert THEOREMS["trace_hat"].check(text).referral.kind == "theory"


def test_a_proof_that_is_too_long_to_finish_reading_is_referred():
    assert THEOREMS["trace_hat"].check(f"{START}\n" + "H = H\n" * 150 + "tr(H) = k").referral


def test_a_contradiction_from_the_denial_of_an_equation_is_referred_if_it_has_working():
    supposed, goal = "Suppose Var(X) != E(X^2) - E(X)^2. ", " Hence Var(X) = E(X^2) - E(X)^2."
    working = (
        "Then E((X - mu)^2) != E(X^2) - E(X)^2, so E(X^2) - 2 mu E(X) + mu^2 != E(X^2) - E(X)^2, "
        "so 0 != 0. "
    )
    check = THEOREMS["variance_shortcut"].check
    assert check(f"{supposed}{working}Contradiction.{goal}").referral.kind == "theory"
    assert check(f"{supposed}Contradiction.{goal}").referral is None


@pytest.mark.parametrize(
    ("name", "doubt", "rest"),
    [
        (
            "rho_bounded",
            "Suppose that w > 1, where w is the squared correlation.",
            "Then Sxy^2/Sxx > Syy, a contradiction. So rho^2 <= 1.",
        ),
        (
            "logit_inverse",
            "By differentials,",
            "d*z = d*p/(p*(1 - p)).\nSo p = 1/(1 + exp(-z)).",
        ),
    ],
)
def test_a_line_is_not_shown_false_if_it_may_have_been_misread(name, doubt, rest):
    assert THEOREMS[name].check(f"{doubt}\n{rest}").referral
    assert THEOREMS[name].check(rest).referral is None


@pytest.mark.parametrize("line", ["||H u|| <= ||u||", "H <= I"])
def test_notation_that_the_checker_lacks_is_not_a_wrong_shape(line):
    text = f"{line}, and h = u'H u. So 0 <= h <= 1."
    assert THEOREMS["leverage_bounds"].check(text).referral.kind == "unread"


def test_an_inequality_that_is_neither_shown_nor_refuted_is_referred():
    assert with_remark("rho_bounded", "sum((x_i - xbar)^4) <= Sxx^2").referral
    assert with_remark("rho_bounded", "Sxx <= Syy").referral is None


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("poisson_score", r"$L = \prod_i e^{\mu_i}$"),
        ("poisson_score", r"$P(y_i = 1) = 2 \mu_i$"),
        ("poisson_score", r"$L \propto \exp(l)$"),
        ("logit_inverse", r"$z \sim N(0, 1)$"),
        ("beta_moments", r"$X \in \mathbb{R}^{k \times n}$"),
        ("first_order", r"$(b_0, b_1) = \arg\max RSS$"),
        ("first_order", r"$(b_0, b_1) = \arg\min \sum (y_i - b_0)^2$"),
        ("rho_bounded", "So Sxy = w*Sxx."),
        ("first_order", "Simplifying gives 7*b0*b1."),
        ("first_order", "Let g(t) = t^2, so g'(t) = 3 t."),
    ],
)
def test_full_marks_with_a_claim_that_may_be_false_are_referred(name, remark):
    report = with_remark(name, remark)
    assert (report.credit, report.referral.kind) == (1, "unconfirmed")
    assert report.referral.line == len(MODELS[name].strip().splitlines()) + 1


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("beta_moments", r"$\varepsilon \sim N(0, \sigma^2 I)$"),
        ("beta_moments", r"$\hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1})$"),
        ("beta_moments", r"$X \in \mathbb{R}^{n \times k}$"),
        ("short_cut", "ŷ ⊥ e"),
        ("rho_bounded", "This holds for t ∈ ℝ."),
        ("trace_hat", "inv(X'X) X'X = I_k (not I_n!)"),
        ("first_order", r"$(b_0, b_1) = \arg\min_{b_0, b_1} RSS$"),
        ("first_order", r"$(b_0, b_1) = \arg\min \sum (y_i - b_0 - b_1 x_i)^2$"),
        ("first_order", "Simplifying gives -b1*x_i + y_i - b0."),
    ],
)
def test_a_claim_that_is_true_or_restates_the_model_is_not(name, remark):
    report = with_remark(name, remark)
    assert (report.credit, report.referral) == (1, None)


@pytest.mark.parametrize(
    ("law", "is_referred"),
    [("y_i ~ Poisson(mu_i)", False), ("y_i ~ Poisson(3)", True), ("mu_i ~ N(y_i, 1)", True)],
)
def test_the_law_of_the_data_may_open_a_proof(law, is_referred):
    report = THEOREMS["poisson_score"].check(f"Here {law}.\n{MODELS['poisson_score']}")
    assert (report.credit, bool(report.referral)) == (1, is_referred)


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("beta_moments", r"$\varepsilon \sim \mathcal{N}(0, 2\sigma^2 I_n)$"),
        ("beta_moments", r"$\hat\beta \sim N(\beta, \sigma^2 X'X)$"),
        ("beta_moments", r"$\hat\beta \sim N(0, \sigma^2 (X'X)^{-1})$"),
        ("short_cut", "y ⊥ e"),
    ],
)
def test_one_that_is_shown_false_costs_marks_at_once(name, remark):
    report = with_remark(name, remark)
    assert (report.credit, report.problem, report.referral) == (0.9, "a false step", None)


@pytest.mark.parametrize(
    ("words", "credit", "is_referred"),
    [
        ("Replacing d_0 by x_0 gives 54 x_0/(1 + 54 x_0).", 0.9, False),
        ("If d_0 is small, replacing it by x_0 gives 54 x_0/(1 + 54 x_0).", 1, True),
        ("Substituting gives 54 x_0/(1 - x_0 + 54 x_0).", 1, False),
    ],
)
def test_a_result_got_by_swapping_unequal_names_is_false(words, credit, is_referred):
    text = f"x_1 = d_1/(1 + d_1) = 54 d_0/(1 + 54 d_0). {words}\nSo x_1 = 54 x_0/(1 + 53 x_0)."
    report = DRAWN["bank_odds_to_risk"].check(text)
    assert (report.credit, bool(report.referral)) == (credit, is_referred)


@pytest.mark.parametrize("sealed", [False, True])
def test_the_student_is_told_what_happens_next(sealed):
    exercise = Prove("trace", points=2, theorem=THEOREMS["trace_hat"])
    exercise = unseal(seal(exercise, Data({}))) if sealed else exercise
    verdict = exercise.judge(Namespace({"trace": UNREAD}), Data({}), "")
    result = CheckResult(exercise, verdict, sealed=sealed)
    for shown in str(result), result.bundle()["text/html"]:
        assert "cannot follow line 2" in shown and "a person will read it" in shown
        assert "your mark at once" in shown and ("for now" in shown) != sealed
    assert float(repr(result)) == exercise.score(verdict)
    assert "for a person to read" in repr(ScoreTable([(exercise, verdict)], sealed))
