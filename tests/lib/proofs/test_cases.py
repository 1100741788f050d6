import pytest

from linlab.proofs.faults import Problem
from tests.lib.proofs.corpus import CASES, MODELS, THEOREMS, VALID


def name_of(case):
    return f"{case.theorem}: {case.name}"


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_verdict(case):
    report = THEOREMS[case.theorem].check(case.text)
    verdict = f"{Problem(report.problem).name} {report.line}" if report.problem else report.outcome
    assert verdict == case.expected, report.message
    assert (report.credit == 1) == (case.expected == "proved")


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
            left, right = equation.split("=")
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
    assert 0 < credits[-2] < 1 or name == "warm_up"


@pytest.mark.parametrize("name", THEOREMS)
def test_a_forgotten_citation_is_named(name):
    lines = MODELS[name].splitlines()
    texts = ["\n".join([*lines[:n], line.split(" by ")[0]]) for n, line in enumerate(lines)]
    # Some lines cite nothing, or follow from the line above even so.
    assert {THEOREMS[name].check(text).problem for text in texts} - {None} == {
        "a fact left uncited"
    }


@pytest.mark.parametrize("name", [n for n in THEOREMS if n not in ("hat_matrix", "beta_moments")])
def test_signs_do_not_give_the_goal_away(name):
    """Signs are uncited and draw on all the facts, by which the gap between the sides is zero."""
    theorem, spec = THEOREMS[name], THEOREMS[name].spec()
    gap = "({} - ({}))".format(*spec["goals"][0].split("="))
    for fact, equations in spec["facts"].items():
        assert theorem.check(f"{gap} = -{gap} by {fact}").line == 1
        if fact not in ("design", "ols"):
            zero = "({} - ({}))".format(*equations[0].split("="))
            root = f"sqrt({zero}^2 + {gap})"
            assert theorem.check(f"{root} = {root}").problem == Problem.ROOT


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


def test_valid_proofs_are_well_formed():
    for case in VALID:
        assert THEOREMS[case.theorem].check_syntax(case.text).outcome == "well_formed"
