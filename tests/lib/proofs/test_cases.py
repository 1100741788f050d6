import re

import pytest

from linlab.proofs import Theorem
from linlab.proofs.checking.walk import derive
from linlab.proofs.faults import Problem
from linlab.proofs.feedback.verdict import CHECK_BUDGET, WORDING
from linlab.proofs.syntax.script import read
from tests.lib.proofs.corpus import CASES, DRAWN, MODELS, THEOREMS, VALID, WRITTEN, uncited

KINDS = {words: problem.name for problem, words in WORDING.items()}


def has_signs(theorem):
    """Whether it is an equation between numbers that no derivative or logarithm comes into."""
    spec = theorem.spec()
    is_named = spec["matrices"] and not spec["sequences"]
    return not is_named and not re.search("diff|log|[<>]", str([spec["facts"], spec["goals"]]))


def name_of(case):
    return f"{case.theorem}: {case.name}"


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_verdict(case):
    report = THEOREMS[case.theorem].check(case.text)
    verdict = f"{KINDS[report.problem]} {report.line}" if report.problem else report.outcome
    assert verdict == case.expected, report.message
    assert (report.credit == 1) == (case.expected == "proved")
    assert report.referral is None or case.expected != "proved"


@pytest.mark.parametrize("name", THEOREMS)
def test_citations_are_optional(name):
    for case in [case for case in CASES if case.theorem == name and " by " in case.text]:
        report = THEOREMS[name].check(uncited(case.text))
        assert (report.credit == 1) == (case.expected == "proved"), (case.name, report.message)


@pytest.mark.parametrize("case", WRITTEN, ids=name_of)
def test_a_proof_written_for_a_person(case):
    theorem = (THEOREMS | DRAWN)[case.theorem]
    report = theorem.check(case.text)
    is_missed = (report.credit == 1) != (case.expected == "proved")
    assert report.referral or not is_missed, f"A wrong mark is given as final: {report.message}"
    assert is_missed == case.is_missed, report.message
    assert (report.referral and report.referral.kind) == case.referred, report.referral
    assert report.credit <= case.most
    if case.referred:  # an exam promises what the grader then does
        assert theorem.check(case.text, hints=False).referral == report.referral


def test_few_proofs_go_to_a_person():
    for expected, most in ("proved", 0.03), ("flawed", 0.05):
        cases = [case for case in WRITTEN if case.expected == expected]
        assert sum(bool(case.referred) for case in cases) <= most * len(cases)


@pytest.mark.parametrize("name", THEOREMS)
def test_the_course_theorems_are_fit_to_be_set(name):
    assert THEOREMS[name].verify() == []


@pytest.mark.parametrize("name", THEOREMS)
def test_the_goals_alone_earn_nothing_whatever_they_cite(name):
    theorem, spec = THEOREMS[name], THEOREMS[name].spec()
    facts = [*spec["facts"], *spec["laws"]]
    for cites in ["", *(f" by {fact}" for fact in facts), f" by {', '.join(facts)}"]:
        assert theorem.check("\n".join(goal + cites for goal in spec["goals"])).credit == 0


@pytest.mark.parametrize("name", THEOREMS)
def test_copied_facts_and_filler_earn_nothing(name):
    theorem = THEOREMS[name]
    lines = []
    for fact, equations in theorem.spec()["facts"].items():
        for equation in equations:
            left, right = equation.split(" = ")
            lines += [f"{equation} by {fact}", f"2*({right}) = 2*({left})", "1 + 1 = 2"]
    report = theorem.check("\n".join(lines))
    assert (report.outcome, report.credit) == ("unfinished", 0)


@pytest.mark.parametrize("name", THEOREMS)
def test_credit_never_falls_along_the_model_proof(name):
    lines = MODELS[name].splitlines()
    credits = [THEOREMS[name].check("\n".join(lines[:n])).credit for n in range(len(lines) + 1)]
    assert credits == sorted(credits)
    assert credits[0] == 0
    assert credits[-1] == 1
    assert any(0 < credit < 1 for credit in credits)


@pytest.mark.parametrize("name", [n for n, t in THEOREMS.items() if has_signs(t)])
def test_signs_do_not_give_the_goal_away(name):
    """Signs are uncited and draw on all the facts, by which the gap between the sides is zero."""
    theorem, spec = THEOREMS[name], THEOREMS[name].spec()
    gap = "({} - ({}))".format(*spec["goals"][0].split("="))
    for fact, equations in spec["facts"].items():
        assert theorem.check(f"{gap} = -{gap} by {fact}\n{spec['goals'][0]}").credit == 0
        if fact not in ("design", "ols"):
            zero = "({} - ({}))".format(*equations[0].split("="))
            root = f"sqrt({zero}^2 + {gap})"
            assert theorem.check(f"{root} = {root}").problem == WORDING[Problem.ROOT]


XTX = "[[n, sum(x_i)], [sum(x_i), sum(x_i^2)]]"
SXX = "sum((x_i - xbar)^2)"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("matrix_to_simple", f"X'X = {XTX} by design"),
        ("matrix_to_simple", "[[sum(y_i)], [sum(x_i y_i)]] = X.T @ y by design"),
        ("normal_equations", "Sxx = sum(x_i^2) - n xbar^2 by Sxx, means"),
        ("slope_rho", "s_y/s_x = sqrt(Syy/Sxx) by sd"),
        ("warm_up", "sum(x_i - xbar) = sum(x_i) - n xbar by linearity"),
    ],
)
def test_a_first_real_step_earns_a_little_and_only_once(name, line):
    once, thrice = (THEOREMS[name].check(f"{line}\n" * times).credit for times in (1, 3))
    assert 0 < once == thrice <= 0.4


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("matrix_to_simple", "X'X = rows(1, x_i)' rows(1, x_i) by design"),
        ("matrix_to_simple", "y'y = sum(y_i^2) by design"),
        ("matrix_to_simple", "X'X betahat = X'y by ols"),
        ("matrix_to_simple", f"[[Sxx], [xbar]] = [[{SXX}], [sum(x_i)/n]] by Sxx, means"),
        ("normal_equations", f"Sxx + xbar = {SXX} + sum(x_i)/n by Sxx, means"),
        ("normal_equations", "sum(y_i) = n b0 + b1 sum(x_i) by N0"),
        ("slope_rho", "Sxx = (n - 1) s_x^2 by sd"),
        ("slope_rho", "b1 - rho s_y/s_x = Sxy/Sxx - rho s_y/s_x by slope"),
        ("warm_up", "sum(2 x_i) = 2 sum(x_i) by linearity"),
        ("hat_matrix", "(X'X)' = X'X by transpose"),
    ],
)
def test_facts_moved_about_and_idle_steps_earn_nothing(name, line):
    report = THEOREMS[name].check(line)
    assert (report.outcome, report.credit) == ("unfinished", 0)


def test_lemmas_that_help_only_together_earn_credit():
    (text,) = [case.text for case in VALID if case.name == "multiplied out"]
    assert 0 < THEOREMS["between_within"].check(text.rsplit("BSS + WSS", 1)[0]).credit < 1


def test_a_goal_that_only_needs_restating_asks_for_no_fact():
    text = MODELS["normal_equations"].replace("A: b0 = ybar - b1*xbar", "b0 + b1*xbar = ybar")
    report = THEOREMS["normal_equations"].check(text + "b0 = ybar - Sxy/Sxx*xbar by N0, means")
    assert (report.outcome, report.step) == ("unfinished", "with no fact left to use")


def test_what_does_not_rest_on_a_false_line_counts_in_full():
    theorem, slope = THEOREMS["normal_equations"], MODELS["normal_equations"]
    report = theorem.check("Sxx = sum(x_i^2)\n" + slope)
    assert (report.line, report.credit) == (1, 0.9)
    assert [mark for _, mark in report.marks] == ["refused"] + ["follows"] * 6


def test_lines_that_build_on_a_jump_count_for_their_own_distance():
    theorem = THEOREMS["rss_rho"]
    jump = "RSS = Syy - 2*b1*Sxy + b1^2*Sxx"
    texts = [jump, f"{jump}\n= Syy - Sxy^2/Sxx", f"{jump}\n= Syy - Sxy^2/Sxx\n= Syy*(1 - rho^2)"]
    alone, some, whole = (theorem.check(text).credit for text in texts)
    assert alone == 0 < some < whole < 0.5


def test_a_jump_that_the_proof_does_without_is_no_fault():
    report = THEOREMS["slope_rho"].check("b1*s_x = rho*s_y\n" + MODELS["slope_rho"])
    assert (report.outcome, report.marks[0]) == ("proved", (1, "unneeded"))


BACKWARDS = ["b1 = rho*s_y/s_x", "b1 = rho*sqrt(Syy/Sxx)", "b1 = Sxy/Sxx"]


@pytest.mark.parametrize(
    ("text", "is_proof"),
    [
        ("\n<=> ".join(BACKWARDS), True),
        ("\n=> ".join(BACKWARDS) + ", which is true.", False),
        ("Assume that " + ". Then ".join(BACKWARDS) + ". So b1 = rho*s_y/s_x.", False),
        ("We show that b1 = rho*s_y/s_x. Now b1 = Sxy/Sxx = rho*sqrt(Syy/Sxx).", False),
    ],
)
def test_working_backwards_needs_reversible_steps(text, is_proof):
    assert (THEOREMS["slope_rho"].check(text).credit == 1) == is_proof


def test_a_reason_may_follow_its_claim():
    text = "F = ESS/s2 = b1^2*Sxx/s2 = t^2, since ESS = sum((b0 + b1*x_i - ybar)^2) = b1^2*Sxx."
    assert THEOREMS["f_is_t_squared"].check(text).outcome == "proved"


def test_an_announced_goal_is_not_proved_though_one_step_would_do():
    slope = (
        "sum((x_i - xbar)*(y_i - b0 - b1*x_i)) = 0\nsum((x_i - xbar)*y_i) = b1*Sxx\nb1 = Sxy/Sxx"
    )
    report = THEOREMS["normal_equations"].check(f"We must show b0 = ybar - b1*xbar.\n{slope}")
    assert report.outcome == "unfinished"


def test_adding_facts_together_earns_nothing():
    report = THEOREMS["slope_rho"].check(
        "b1 = Sxy/Sxx by slope\n"
        "b1 + rho = Sxy/Sxx + Sxy/sqrt(Sxx*Syy) by corr\n"
        "b1 + rho + s_x = Sxy/Sxx + Sxy/sqrt(Sxx*Syy) + sqrt(Sxx/(n-1)) by sd"
    )
    assert (report.outcome, report.credit) == ("unfinished", 0)


def test_students_who_stop_at_one_place_share_a_step():
    theorem = THEOREMS["slope_rho"]
    one = theorem.check("b1 = Sxy/Sxx by slope\n= rho*sqrt(Syy/Sxx) by corr")
    other = theorem.check("Sxy = rho*sqrt(Sxx*Syy) by corr\nb1*Sxx = rho*sqrt(Sxx*Syy) by slope")
    assert one.step == other.step == "still needing sd"
    assert one.credit == other.credit == 0.4


def test_a_verdict_does_not_depend_on_earlier_checks():
    cases = [case for case in CASES if case.theorem == "test_equivalence"]
    used = THEOREMS["test_equivalence"]
    fresh = type(used)(**used.spec())
    forwards = [used.check(case.text) for case in cases]
    assert forwards == [fresh.check(case.text) for case in reversed(cases)][::-1]


@pytest.mark.parametrize("budget", [CHECK_BUDGET, 9_000, 6_000, 3_000])
def test_a_remembered_step_costs_what_it_did_at_first(budget):
    theorem = Theorem(**THEOREMS["logistic_score"].spec())

    def outcome(allowed):
        script = read(MODELS["logistic_score"], theorem._parsed)
        derivation = derive(theorem._compiled, script, allowed)
        return [step.state for step in derivation.steps], derivation.prover.algebra.meter.left

    first = outcome(budget)
    outcome(CHECK_BUDGET)
    assert outcome(budget) == first


def test_valid_proofs_are_well_formed():
    for case in VALID:
        assert THEOREMS[case.theorem].check_syntax(case.text).outcome == "well_formed"
