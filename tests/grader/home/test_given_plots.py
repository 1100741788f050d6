"""A given plot is left undrawn only where nobody could tell, but by formgrader's line above it."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from linlab.execution.steps import Step
from linlab_grader import cells
from linlab_grader.judge.outputs import AS_SAVED
from linlab_grader.repair.given_plots import _changed_by, _without_drawing
from linlab_grader.results.questions import unmarked_ids
from linlab_grader.sandbox.inside import tables
from tests.grader.home.worksheets import Solved, assignment_named

NAME, DATA = "03-least-squares", "invoices_data"


@pytest.fixture(scope="module")
def saved(new_kernel):
    """The outputs of the cell that draws, from a real kernel."""
    sheet = Solved(NAME, "abc4")
    with new_kernel(assignment_named(NAME).folder) as kernel:
        return [kernel.execute(sheet[id])[1] for id in ("student", "setup", DATA)][-1]


@pytest.fixture
def sheet(saved):
    solved = Solved(NAME, "abc4")
    solved.by_id[DATA]["outputs"] = list(saved)
    return solved


def outputs_of(result, id=DATA):
    return next(cell for cell in result.notebook["cells"] if cells.grade_id(cell) == id)["outputs"]


def pictures(outputs):
    return [
        out["data"]["image/png"].strip() for out in outputs if "image/png" in out.get("data", ())
    ]


def test_the_saved_picture_stands_in_and_all_else_is_the_same(sandbox, sheet, saved):
    undrawn = sheet.graded(sandbox)
    sheet.by_id[DATA]["outputs"] = []
    drawn = sheet.graded(sandbox)
    *rest, caption, picture = outputs_of(undrawn)
    assert caption["data"] == {"text/plain": AS_SAVED}
    assert pictures([picture]) == pictures(saved) != pictures(outputs_of(drawn)) != []
    assert rest == [out for out in outputs_of(drawn) if not pictures([out])]
    assert sheet.marks(undrawn) == sheet.full
    assert (undrawn.verdicts, undrawn.notes) == (drawn.verdicts, drawn.notes)
    assert [c["source"] for c in undrawn.notebook["cells"]] == [
        c["source"] for c in drawn.notebook["cells"]
    ]


def answers_from_the_axes(sheet):
    sheet["budget"] += "\nbudget += len(ax.collections[0].get_offsets()) - len(invoices)"


def finds_the_axes_among_the_variables(sheet):
    sheet["budget"] += "\nbudget *= any(hasattr(v, 'get_xlabel') for v in list(globals().values()))"


def adds_to_the_plot(sheet):
    sheet[DATA] += '\nax.plot([0, 400], [40, 300], "r");'


def saves_an_error(sheet):
    sheet.by_id[DATA]["outputs"].append({"output_type": "error", "ename": "KeyError"})


def saves_too_large_a_picture(sheet):
    huge = {"output_type": "display_data", "data": {"image/png": "A" * 600_000}}
    sheet.by_id[DATA]["outputs"].append(huge)


@pytest.mark.parametrize(
    "edit",
    [
        answers_from_the_axes,
        finds_the_axes_among_the_variables,
        adds_to_the_plot,
        saves_an_error,
        saves_too_large_a_picture,
    ],
    ids=lambda edit: edit.__name__,
)
def test_in_any_doubt_it_is_drawn(sandbox, sheet, saved, edit):
    edit(sheet)
    result = sheet.graded(sandbox)
    assert sheet.marks(result) == sheet.full
    (picture,) = pictures(outputs_of(result))
    assert picture not in pictures(saved)


@pytest.mark.parametrize(
    ("above", "error"),
    [("plots = []", "AttributeError"), ("sheet.data.invoices['cost'] = 'free'", "DataError")],
)
def test_a_plot_that_a_cell_above_has_broken_fails(sandbox, sheet, above, error):
    sheet.add_above(DATA, above)
    outputs = outputs_of(sheet.graded(sandbox))
    assert outputs[-1]["ename"] == error
    assert not pictures(outputs)


@pytest.mark.parametrize(("added", "is_drawn"), [("", False), ("\nslopes = -slopes", True)])
def test_a_plot_is_drawn_if_an_answer_changes_what_it_shows(sandbox, saved, added, is_drawn):
    sheet = Solved("theory-1", "abc4")
    sheet.by_id["fan"]["outputs"] = list(saved)
    sheet["slope_spread"] += added
    result = sheet.graded(sandbox)
    (picture,) = pictures(outputs_of(result, "fan"))
    assert (picture not in pictures(saved)) == is_drawn
    assert sheet.marks(result) == sheet.full


@pytest.mark.parametrize(
    "source",
    [
        "# mine\n\ndef f(x):\n    y = 1\n\n# next\ndef g(x,\n      z): return x",
        "def f(x):\n    return x\ninvoices = 1",
        "def f(x): pass\ninvoices.sort()",
        "def f(x=(invoices := 1)): pass",
        "  invoices = 1\n  def f(x): pass",
        "def f(x): pass\n\finvoices = 1",
    ],
)
def test_what_a_cell_changes_is_the_same_without_parsing_it(source):
    step = Step(source)
    assert set(_changed_by(step)) == step.names.binds | step.names.alters


def test_a_plot_within_a_checked_question_is_not_drawn_again(sandbox, saved):
    sheet = Solved("06-model-quality", "abc4")
    sheet.by_id["trial_data"]["outputs"] = list(saved)
    result = sheet.graded(sandbox)
    assert pictures(outputs_of(result, "trial_data")) == pictures(saved)
    assert sheet.marks(result) == sheet.full


def test_no_cell_of_an_essay_may_show_a_saved_picture():
    unmarked = unmarked_ids(assignment_named("06-model-quality"), "06-model-quality")
    assert {"advice_text", "advice", "trial_data"} & unmarked == {"trial_data"}


def test_a_table_is_also_text_where_the_student_gave_it(sandbox, sheet):
    sheet["budget"] += "\ninvoices.head()"
    result = sheet.graded(sandbox)
    given, own = (
        next(out["data"] for out in outputs_of(result, id) if "execution_count" in out)
        for id in (DATA, "budget")
    )
    bare, by_pandas = values_in(given["text/html"]), values_in(own["text/html"])
    assert bare == ["invoice", "weight", "cost", *by_pandas[3:]]
    assert len(bare) == 6 * 3
    assert "weight" in own["text/plain"]


def test_the_text_in_a_given_table_stays_text():
    shown = tables.html(pd.DataFrame({"<b>": ["a & <i>"]}, index=["<u>"]))
    assert values_in(shown) == ["<b>", "<u>", "a & <i>"]


def values_in(table):
    texts = BeautifulSoup(table, "html.parser").stripped_strings
    return [float(text) if text[0].isdigit() else text for text in texts]


def test_the_arguments_of_a_plot_are_still_evaluated():
    drawn = []
    exec(_without_drawing("plt.gca().plot(draw(1),\n  c=draw(2));").source, {"draw": drawn.append})
    assert drawn == [1, 2]


def test_a_saved_picture_that_is_none_is_not_passed_on(sandbox, sheet):
    forged = {"output_type": "display_data", "data": {"image/png": '"><script>alert(1)</script>'}}
    sheet.by_id[DATA]["outputs"] = [forged]
    assert "script" not in str(outputs_of(sheet.graded(sandbox)))


@pytest.mark.parametrize(
    "source",
    [
        "plt.plot(x, y)\nplt.savefig('fit.png');",
        "plt.style.use('ggplot')\nplt.plot(x, y);",
        "ax = plots.scatter(sheet.data.x, sheet.data.y)\nlow, high = ax.get_xlim()",
        "ax = plots.scatter(sheet.data.x, sheet.data.y)\nprint(ax.get_xlim())",
        "plots.scatter(sheet.data.x, sheet.data.y)\nx = sheet.data.x",
        "x = sheet.data.x; plots.scatter(x, x);",
        "plots.scatter(sheet.data.x, sheet.data.y)",
        "for y in ys:\n    plt.plot(x, y)",
        "%time plots.scatter(sheet.data.x, sheet.data.y);",
    ],
)
def test_a_cell_that_does_more_than_draw_its_data_is_run_whole(source):
    assert _without_drawing(source) is None
