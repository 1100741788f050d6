import itertools

import numpy as np
import pytest

from linlab.checking import Analyse, Implement, Namespace


def analysed(expected, answer, **options):
    exercise = Analyse("a", expected=lambda _: expected, **options)
    return exercise.judge(Namespace({"a": answer}), None, "seed")


@pytest.mark.parametrize(
    ("expected", "answer", "credit", "said"),
    [
        ((1.5, 2.5), (2.5, 1.5), 0, "wrong order"),
        (6.5, -6.5, 0, "the sign is not"),
        (np.array([1.0, -2.0]), [-1, 2], 0, "the sign is not"),
        ((0.4123, 58), (41.23, 58), 0.5, "value 1. The rest is right. It is 100 times"),
        (73.33, 0.7333, 0, "100 times too small"),
        (0.3, 3.333, 0, "upside down"),
        (0.3, float("nan"), 0, "not a number"),
        ((49.6986, 0.72232), (49.7, 0.72), 0.5, "value 2. The rest is right. Close"),
        ((37.3885, 1.5e-6), (37.4, 0.0), 0, "4 significant digits"),
        (0.03, 0, 0, "not what your data gives"),
        (6.5, 4, 0, "not what your data gives"),
        ("F109", "F110", 0, "not what your data gives"),
        (6.5, np.eye(2), 0, "a 2 × 2 table"),
        ((1.5, 2.5), zip([1], [2], strict=True), 0, "list(...)"),
        ((1.5, 2.5), object(), 0, "only the values"),
    ],
)
def test_a_slip_in_a_value_is_named_and_earns_nothing(expected, answer, credit, said):
    verdict = analysed(expected, answer)
    assert verdict.credit == credit
    assert said in verdict.message


def test_rounding_to_no_decimals_is_put_in_words():
    assert "nearest whole number" in analysed(267.2, 268, decimals=0).message


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda x: (x.max(), x.min()), "wrong order"),
        (lambda x: (x.min(), x.sum()), "value 2. The rest is right."),
        (lambda x: x ^ 2, "a power is"),
        (lambda x: analysed * x, "Call it"),
        (lambda x: x.groupby(x), "method of pandas"),
        (lambda x: np.ones((4, 2)) * x, "matrix product"),
        (lambda x: np.ones((4, 2)) @ x, "transpose missing"),
        (lambda x: np.linalg.solve(np.ones((4, 2)), x), "take a square matrix"),
        (lambda x: np.linalg.inv(np.ones((2, 2))), "gone in twice"),
        (lambda x: (x.min(), x), "Look at value 2. One number is wanted"),
    ],
)
def test_a_slip_in_a_function_is_named_and_earns_nothing(function, said):
    exercise = Implement(
        "f", draw=lambda rng: (rng.uniform(2, 9, 4),), expected=lambda x: (x.min(), x.max())
    )
    verdict = exercise.judge(Namespace({"f": function}), None, "seed")
    assert verdict.credit == 0
    assert said in verdict.message


def test_a_part_that_is_right_on_one_input_only_is_not_called_right():
    sizes = itertools.cycle([2, 3, 4, 5, 6])
    exercise = Implement(
        "f", draw=lambda rng: (np.arange(next(sizes)),), expected=lambda x: (x.mean(), x.max())
    )
    verdict = exercise.judge(Namespace({"f": lambda x: (x.sum() / 2, 99)}), None, "seed")
    assert verdict.credit == 0
    assert "The rest is right" not in verdict.message


def test_a_set_given_for_a_list_is_never_right_by_luck():
    words = tuple("abcdefghijkl")
    assert analysed(words, set(words)).credit == 0
    assert analysed(words[::-1], set(words)).credit == 0


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda v: max(v, 0), "np.maximum"),
        (lambda v: list(v[0]), "where an array is expected"),
        (lambda v: (v[0], v[1:]), "np.append"),
        (lambda v: v + 1e-4, "stop a loop too soon"),
    ],
)
def test_slips_with_numbers_and_arrays_are_explained(function, said):
    exercise = Implement("f", draw=lambda rng: (rng.uniform(1, 2, 3),), expected=lambda v: v)
    verdict = exercise.judge(Namespace({"f": function}), None, "seed")
    assert verdict.credit == 0
    assert said in verdict.message
