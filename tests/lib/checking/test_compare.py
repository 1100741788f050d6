from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linlab.checking import Analyse, Data, Mistake, Namespace, Reply, Status

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def judge(answer, expected, **options):
    exercise = Analyse("a", expected=lambda d: expected, **options)
    return exercise.judge(Namespace({"a": answer}), Data({}), "")


class EqualToEverything:
    def __eq__(self, other):
        return True


class AgreeableFloat(float):
    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0.0


@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        (2.5, [np.float32(2.5), [2.5], np.array([[2.5]]), pd.Series([2.5]), np.array(2.5), "2.50"]),
        (2.5, [Fraction(5, 2), Decimal("2.5"), 2.5 + 0j, pd.DataFrame([[2.5]])]),
        (1.234567e-40, [1.235e-40]),
        (3, [3.0, np.int8(3), [3]]),
        (True, [np.True_, "Yes", 1]),
        ("fixed fee", ["Fixed Fee", " fixed_fee. ", ["FIXED-FEE"], np.str_("fixed fee")]),
        (
            {"a", "b"},
            [["B", "a"], ("b", "a"), pd.Index(["a", "b"]), "a, b", {"a": 1, "b": 1}.keys()],
        ),
        ({1, 4}, [np.where([0, 1, 0, 0, 1]), [4.0, 1.0]]),
        (set(), [[], np.array([])]),
        (["a", "b"], [("A", "B"), np.array(["a", "b"])]),
        (np.array([1.0, 2.0]), [(1, 2), [[1], [2]], pd.Series([1, 2], index=["x", "y"])]),
        (pd.Series({"a": 1.0, "b": 2.0}), [pd.Series({"b": 2, "a": 1}), [1, 2]]),
        ((1.0, "up"), [[1, "UP"]]),
        ((1.0, 2.0), [np.array([[1.0, 2.0]]), pd.Series([1.0, 2.0])]),
        ({"a": 1.0, "b": 2.0}, [{"B": 2, "a": 1}, pd.Series({"b": 2, "a": 1}), (1, 2)]),
    ],
)
def test_any_reasonable_form_of_a_right_answer_is_right(expected, answers):
    assert [judge(answer, expected).status for answer in answers] == [Status.RIGHT] * len(answers)


@pytest.mark.parametrize(
    ("expected", "answer", "status"),
    [
        (2.5, float("nan"), Status.WRONG),
        (2.5, float("inf"), Status.WRONG),
        (1e-40, 0.0, Status.WRONG),
        (3, 3.2, Status.WRONG),
        (2.5, AgreeableFloat(9), Status.WRONG),
        ({"a"}, ["a", "b"], Status.WRONG),
        (["a", "b"], ["b", "a"], Status.WRONG),
        (2.5, EqualToEverything(), Status.WRONG_FORM),
        (2.5, [2.5, 2.5], Status.WRONG_FORM),
        (2.5, np.mean, Status.WRONG_FORM),
        (2.5, 10**400, Status.WRONG_FORM),
        (1.0, True, Status.WRONG_FORM),
        (2.5, range(10**12), Status.WRONG_FORM),
        (np.ones(3), 1.0, Status.WRONG_FORM),
        (np.ones((2, 3)), np.ones((3, 2)), Status.WRONG_FORM),
        ({"a": 1.0, "b": 2.0}, {"x": 1.0, "y": 2.0}, Status.WRONG_FORM),
        (2.5, ..., Status.NOT_ATTEMPTED),
    ],
)
def test_what_is_not_right_earns_nothing(expected, answer, status):
    verdict = judge(answer, expected)
    assert (verdict.status, verdict.credit) == (status, 0)


@seeded
@given(st.floats(1e-200, 1e200), st.sampled_from([-1, 1]), st.integers(2, 6))
def test_rounding_as_asked_is_right_and_two_units_off_is_not(size, sign, digits):
    exact = Decimal(sign * size)
    unit = Decimal(1).scaleb(exact.adjusted() + 1 - digits)
    rounded = exact.quantize(unit)
    assert judge(float(rounded), sign * size, digits=digits).credit == 1
    assert judge(float(rounded + sign * 10 * unit), sign * size, digits=digits).credit == 0


def test_messages_name_the_cause():
    assert "Round only at the end" in judge(3.14, np.pi).message
    assert "with a point" in judge((2, 5), 2.5).message
    assert "&quot;down&quot;" in judge("sideways", "up", choices=["up", "down"]).message
    assert "<script>" not in judge("<script>", 2.5).message


def test_each_part_earns_its_share():
    verdict = judge((1, 5), (1.0, 2.0))
    assert (verdict.status, verdict.credit) == (Status.PARTLY_RIGHT, 0.5)
    assert "value 2" in verdict.message


def test_a_known_mistake_is_named_even_when_rounded():
    mistake = Mistake("gave e", lambda d: np.e, "That is $e$.")
    verdict = judge(2.718, np.pi, mistakes=[mistake])
    assert (verdict.status, verdict.mistake) == (Status.KNOWN_MISTAKE, "gave e")


json_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["keys", "values"]), inner)
    ),
)


@seeded
@given(json_data)
def test_no_reply_breaks_the_judge(data):
    class Replies:
        def value(self, name):
            return Reply.parse(["value", data])

    forms = [7.25, "word", {"word"}, [7.25], np.full((2, 2), 7.25), (7.25, "word"), {"k": 7.25}]
    for expected in forms:
        verdict = Analyse("a", expected=lambda d, e=expected: e).judge(Replies(), Data({}), "")
        assert verdict.status is not Status.RIGHT
