import csv
import io
from datetime import datetime

import pytest

from linlab_grader.notes import Note
from linlab_grader.results.grades import grades_csv
from linlab_grader.results.model import Lateness, Mark, StudentResult
from tests.grader.results.sample import result


def test_columns_statuses_and_empty_scores(outline):
    results = [
        StudentResult("Zed", "Zed", "missing"),
        StudentResult("Ida", "Ida", "unreadable", notes=(Note("A PDF,\nnot a notebook."),)),
        result("Émile", {"essay": Mark(None), "proof": Mark(1 / 3)}),
        result("ann", {"spread": Mark(0)}),
    ]
    assert grades_csv(outline, results).splitlines() == [
        "student,status,score,max_score,spread,proof,twice_test,essay,style,notes",
        "ann,graded,8,10,0,3,1,3,1,",
        "Émile,needs_marking,4.3333,10,2,0.3333,1,,1,",
        'Ida,unreadable,,10,,,,,,"A PDF, not a notebook."',
        "Zed,missing,,10,,,,,,",
    ]


@pytest.mark.parametrize(
    ("late", "score", "note"),
    [
        (Lateness(datetime(2027, 1, 2), datetime(2027, 1, 2)), "10", ""),
        (
            Lateness(flag="Canvas marks it late"),
            "10",
            "Canvas marks it late; this score has no penalty.",
        ),
        (
            Lateness(datetime(2027, 1, 3, 2, 30), datetime(2027, 1, 2), extended=True, penalty=2),
            "8",
            "Late by 1 day 2 hours (handed in 3 Jan 2027, 03:30 CET, "
            "due with an extension 2 Jan 2027, 01:00 CET): 2 points off.",
        ),
    ],
)
def test_lateness_is_always_shown(outline, late, score, note):
    [row] = csv.DictReader(io.StringIO(grades_csv(outline, [result(lateness=late)])))
    assert (row["score"], row["notes"]) == (score, note)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", ["=cmd|'/c calc'!A1", "+1", " -1", "@SUM(A1)", "\t=1", 'a;"=1'])
def test_no_cell_is_a_formula_however_the_file_is_split(outline, text, separator):
    table = grades_csv(outline, [result(text, notes=(Note(text),))])
    cells = [cell for row in csv.reader(io.StringIO(table), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
