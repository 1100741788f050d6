"""A proof that the check cannot decide keeps the check's score, and waits for a person."""

import json
import shutil
from datetime import datetime

import pytest

from linlab.checking import Verdict
from linlab_grader.cli import main
from linlab_grader.course import Course
from linlab_grader.grading.options import Options
from linlab_grader.grading.run import grade
from linlab_grader.marking.command import merge_files, write_pages
from linlab_grader.notebook_grading import NotebookResult
from linlab_grader.release.publish import release
from linlab_grader.term.run import write_term
from tests.grader.course import NAME, cell, feedback, grades, write_folder
from tests.grader.instructor import change_source, hand_in, mark, nbgrader, totals
from tests.grader.lms.sites import Moodle, Participant, rows_of
from tests.grader.marking.test_merge import page_text, questions, saved
from tests.grader.referred import (
    CHECKS,
    FALSE,
    PROVED,
    UNCONFIRMED,
    UNREAD,
    answered,
    make_course,
    source,
)

PROOFS = {"annie": UNREAD, "bobby": UNCONFIRMED, "cyril": FALSE, "diana": PROVED}
AT_FIRST = {
    "annie": ("needs_marking", "9"),
    "bobby": ("needs_marking", "10"),
    "cyril": ("graded", "9"),
    "diana": ("graded", "10"),
}


def submit(course, folder="in", **proofs):
    return hand_in(course, folder, **{s: answered(course, s, text) for s, text in proofs.items()})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("graded"))
    submit(course, **PROOFS)
    write_pages(course, NAME)
    return course


@pytest.fixture
def course(graded, tmp_path, shared_sandbox):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def again(course):
    return grade(course, NAME, course.folder("submitted"))


def regrade(course, checks=CHECKS):
    change_source(course, source(), f"{checks}\n# changed")
    assert len(again(course).executed) == len(PROOFS)


def row(course, student):
    with nbgrader(course) as book:
        found = book.find_grade("proof_total_check", NAME, NAME, student)
        return found.auto_score, found.manual_score, found.needs_manual_grade


def marked(course, versions, by="Ada", **scores):
    return saved(course, versions, by, question="proof_total", **scores)


def test_every_output_has_the_score_and_says_that_it_waits(course):
    summary = str(again(course))
    assert totals(course) == AT_FIRST
    assert "2 graded, 2 to be marked by hand" in summary and "not decide 2 proofs" in summary
    assert (row(course, "annie"), row(course, "cyril")) == ((9, None, True), (9, None, False))
    assert "provisional" in grades(course)["annie"]["notes"]
    assert (
        "<code>proof_total</code>: 2 answers" in (course.results(NAME) / "report.html").read_text()
    )
    page = feedback(course, "annie")
    assert "This score is provisional" in page and "cannot follow line 2" in page
    assert "Still to be marked" not in page
    assert "rovisional" not in feedback(course, "cyril")


def test_the_marker_sees_the_verdict_and_the_suggestion(course):
    answers = sorted(questions(course)["proof_total"]["answers"], key=lambda a: a["suggested"])
    assert [answer["suggested"] for answer in answers] == [9, 10]
    assert "<math" in answers[0]["verdict"] and "cannot follow line 2" in answers[0]["verdict"]


def test_the_marker_reads_a_proof_in_latex_typeset(course):
    submit(course, "late", annie=f"{PROVED}\nSo **all** is $\\sum h_i = w(Sxx)$. <b>Annie</b>")
    write_pages(course, NAME)
    (html,) = [a["html"] for a in questions(course)["proof_total"]["answers"] if "w(" in a["html"]]
    assert "<math" in html and "<strong>all</strong>" in html
    assert "<b>" not in html and "Annie" not in html


def test_a_verdict_does_not_show_the_marker_a_name(course):
    submit(course, "late", annie=f"{PROVED}\nsum(h_i) = annie(Sxx)")
    write_pages(course, NAME)
    assert "[name]" in page_text(course) and "annie" not in page_text(course)


def test_a_mark_overrides_the_check_and_stays_with_its_answer(course, monkeypatch):
    monkeypatch.chdir(course.root)
    assert main(["mark", NAME, "--merge", str(marked(course, ["a"], dimension=6))]) == 0
    assert totals(course) == AT_FIRST | {"annie": ("graded", "6")}
    assert "rovisional" not in feedback(course, "annie")
    regrade(course)
    assert (row(course, "annie"), row(course, "bobby")) == ((9, 6, False), (10, None, True))
    submit(course, "late", annie=UNCONFIRMED)
    assert row(course, "annie") == (10, None, True)
    assert totals(course)["annie"] == ("needs_marking", "10")
    submit(course, "later", annie=PROVED)
    assert row(course, "annie") == (10, None, False)


def with_cell(course, source, place, answer=None):
    """Annie's notebook with a cell of her own, `place` cells below the answer."""
    notebook = answered(course, "annie", FALSE)
    own = cell(notebook, "proof_total")
    own["source"] = answer or own["source"]
    added = {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}
    notebook["cells"].insert(notebook["cells"].index(own) + place, added)
    return notebook


@pytest.mark.parametrize(
    ("source", "place", "answer"),
    [
        ('draft = """{}"""', 0, "proof_total = draft"),
        ('draft = """{}"""\ndef text(): return draft', 0, "proof_total = text()"),
        ('proof_total = """{}"""\nsheet.check("proof_total")', 2, None),
    ],
)
def test_a_mark_goes_with_the_proof_wherever_it_was_typed(course, source, place, answer):
    hand_in(course, "a", annie=with_cell(course, source.format(UNREAD), place, answer))
    mark(course, "annie", "proof_total_check", 10)
    unchanged = with_cell(course, source.format(UNREAD), place, answer)
    unchanged["cells"].append({"cell_type": "code", "metadata": {}, "source": "other = 1"})
    hand_in(course, "b", annie=unchanged)
    assert totals(course)["annie"] == ("graded", "10")
    hand_in(course, "c", annie=with_cell(course, source.format(FALSE), place, answer))
    assert totals(course)["annie"] == ("graded", "9")


LONGER = "sum(h_i) = dimension(Sxx)\nsum(h_i) = order(Sxx)\nSo sum(h_i) = 2."


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (FALSE, LONGER, ("needs_marking", "9")),
        (LONGER, FALSE, ("needs_marking", "9")),
        (LONGER, PROVED, ("graded", "10")),
        (UNCONFIRMED, PROVED, ("graded", "10")),
        (PROVED, UNCONFIRMED, ("graded", "10")),
    ],
)
def test_of_two_attempts_one_that_waits_is_read_unless_the_other_is_proved(
    course, first, second, expected
):
    again = f'proof_total = """{second}"""\nsheet.check("proof_total")'
    hand_in(course, "a", annie=with_cell(course, again, 2, f'proof_total = """{first}"""'))
    assert totals(course)["annie"] == expected


def test_a_changed_mark_leaves_the_student_the_lines_that_were_checked(course):
    merge_files(course, NAME, [marked(course, ["a"], dimension=6)])
    page = feedback(course, "annie")
    assert "A person has read this proof" in page and "cannot follow line 2" in page


def test_a_mark_that_is_cleared_waits_again(course):
    merge_files(course, NAME, [marked(course, ["a"], dimension=6)])
    merge_files(course, NAME, [marked(course, ["a", "b"], dimension=None)])
    again(course)
    assert row(course, "annie") == (9, None, True) and totals(course) == AT_FIRST


def test_two_markers_who_differ_leave_it_waiting(course):
    files = [marked(course, ["a"], dimension=6), marked(course, ["b"], "Bo", dimension=10)]
    assert merge_files(course, NAME, files).exit_status == 1
    assert totals(course) == AT_FIRST


def test_a_mark_from_formgrader_counts(course):
    mark(course, "bobby", "proof_total_check", 4)
    regrade(course)
    assert totals(course) == AT_FIRST | {"bobby": ("graded", "4")}


def test_a_proof_waits_though_formgrader_or_stock_nbgrader_cleared_its_flag(course):
    mark(course, "annie", "proof_total_check", None)
    again(course)
    assert totals(course) == AT_FIRST
    assert "2 to mark" in str(write_pages(course, NAME))
    regrade(course)
    assert row(course, "annie") == (9, None, True)


def test_an_exam_refers_the_same_proofs(tmp_path, shared_sandbox):
    course = make_course(tmp_path, f"{CHECKS}\nSEALED = True")
    submit(course, **PROOFS)
    assert totals(course) == AT_FIRST


def test_the_upload_and_the_term_have_the_provisional_score(tmp_path, shared_sandbox):
    course = make_course(tmp_path)
    moodle = Moodle({7: Participant("Annie Hall", datetime(2027, 1, 5), email="annie@example.org")})
    work = {"Annie Hall_7_assignsubmission_file/a.ipynb": answered(course, "annie", UNREAD)}
    options = Options(roster=moodle.download_worksheet(tmp_path / "worksheet.csv"))
    grade(course, NAME, write_folder(tmp_path / "in", work), options)
    upload = course.results(NAME) / "upload" / "worksheet.csv"
    sent = dict(zip(*rows_of(upload.read_bytes()), strict=True))
    assert float(sent["Grade"]) == 18 and "provisional" in sent["Feedback comments"]
    assert any("1 provisional mark" in line for line in write_term(course))
    (term,) = grades(course, "term").values()
    assert (term["status"], term["total"]) == ("provisional", "90")

    write_pages(course, NAME)
    merge_files(course, NAME, [marked(course, ["a"], dimension=10)])
    sent = dict(zip(*rows_of(upload.read_bytes()), strict=True))
    assert float(sent["Grade"]) == 20 and "provisional" not in sent["Feedback comments"]
    write_term(course)
    (term,) = grades(course, "term").values()
    assert (term["status"], term["total"]) == ("graded", "100")


def test_an_author_is_told_of_a_solution_that_would_go_to_a_person(course):
    change_source(course, source(UNCONFIRMED), CHECKS)
    told = []
    release(course, [NAME], tell=told.append)
    assert "the solution of proof_total would go to a person" in " ".join(told)


def test_a_referral_comes_back_from_a_container_and_an_older_verdict_has_none():
    older = {"status": "wrong", "credit": 0, "message": "", "detail": "", "mistake": None}
    assert Verdict.from_json(older).referral is None
    verdicts = {"proof_total": Verdict.from_json(older | {"referral": "Line 2."})}
    sent = json.dumps(NotebookResult({}, {}, verdicts, None, ()).to_json())
    assert NotebookResult.from_json(json.loads(sent)).verdicts["proof_total"].referral == "Line 2."
