"""A function's inputs are new for each seed, and always show every known mistake."""

from linlab.checking import Implement, Mistake, Namespace

SEEDS = [str(number) for number in range(200)]


def identity(*mistakes, below):
    """The right answer is x itself, which is drawn from 0 to 99 less `below`."""
    return Implement(
        "f", draw=lambda rng: (rng.randint(100) - below,), expected=lambda x: x, mistakes=mistakes
    )


def named(exercise, function):
    return {exercise.judge(Namespace({"f": function}), None, seed).mistake for seed in SEEDS}


def test_a_mistake_that_few_draws_show_is_named_on_every_seed():
    # One set of draws in ten has a negative number, so most seeds need the fixed input.
    exercise = identity(Mistake("lost the sign", abs, ""), below=2)
    assert list(exercise.verify()) == []
    assert named(exercise, abs) == {"lost the sign"}
    inputs = [repr(exercise.cases(seed)) for seed in SEEDS]
    assert len(set(inputs)) == len(SEEDS)


def test_two_mistakes_that_often_agree_are_told_apart():
    first = Mistake("added one", lambda x: x + 1, "")
    second = Mistake("added one to the size", lambda x: abs(x) + 1, "")
    assert named(identity(first, second, below=10), second.result) == {second.name}


def test_a_mistake_that_no_draw_shows_is_reported_and_grading_goes_on():
    exercise = identity(Mistake("lost the sign", abs, ""), below=0)
    assert list(exercise.verify()) == [
        "no input tells the mistake 'lost the sign' from the right answer"
    ]
    assert exercise.judge(Namespace({"f": lambda x: x}), None, "seed").credit == 1
    assert exercise.cases("one") != exercise.cases("another")


def test_knowing_the_fixed_inputs_earns_nothing():
    exercise = identity(Mistake("lost the sign", abs, ""), below=2)
    known = {case.arguments[0] for case in exercise.cases("at home")}
    table = Namespace({"f": lambda x: x if x in known else None})
    assert {exercise.judge(table, None, seed).credit for seed in SEEDS} == {0}
