"""Markers' pages, filled in from the keyboard and merged."""

import shutil

import pytest

from linlab_grader.course import Course
from linlab_grader.marking.command import merge_files, write_pages
from tests.browser.marking import MarkingPage
from tests.grader import referred
from tests.grader.course import NAME, feedback, filled, grades, make_course
from tests.grader.instructor import hand_in, mark, totals

HOSTILE = (
    r"Delta: $\frac{a}{b}$ </script><script>alert(1)</script> <img src=x onerror=alert(1)> "
    "![](https://example.invalid/a.png) [go](javascript:alert(1)) " + "long" * 60
)
ESSAYS = {"annie": "Alpha, says Annie.", "bobby": "Beta.", "cyril": "Gamma.", "diana": HOSTILE}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("graded"))
    hand_in(course, **{name: filled(f"id-{name}", why=text) for name, text in ESSAYS.items()})
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def page_of(course, marker="marker"):
    return course.results(NAME) / "marking" / f"{marker}.html"


def essay_marks(course):
    return {student: row["why"] for student, row in grades(course).items()}


def test_two_markers_share_a_class(browser, course, tmp_path):
    write_pages(course, NAME, ["Ada", "Zoé"])
    scores, files = {"Alpha": 3, "Beta.": "1,5", "Gamma": 0, "Delta": 2}, []
    for marker in ("Ada", "Zoé"):
        with MarkingPage(browser, page_of(course, marker)) as marking:
            assert marking.text("position") == "Answer 1 of 2"
            assert "Marking guide." in marking.text("guide")
            marking.mark_all(lambda question, text: scores[text[:5]])
            files.append(marking.save(tmp_path))
    assert merge_files(course, NAME, files).exit_status == 0
    assert essay_marks(course) == {"annie": "3", "bobby": "1.5", "cyril": "0", "diana": "2"}


def test_a_changed_comment_changes_for_all_and_a_closed_tab_loses_nothing(
    browser, course, tmp_path
):
    write_pages(course, NAME)
    with MarkingPage(browser, page_of(course)) as marking:
        marking.go_to("Alpha")
        marking.new_comment("Names the noise", 1)
        marking.new_comment("Quotes a figure", 1.5)
        assert marking.outcome == "2.5 / 3"
        marking.go_to("Beta")
        marking.press("1")
        marking.go_to("Gamma")
        marking.new_comment("Too long", -0.5)
        assert marking.outcome == "2.5 / 3"
        marking.press("x", "z", "n")
        marking.page.keyboard.type("Half a thou")  # and the tab is closed in the middle

        marking.open(page_of(course))
        assert marking.answer.startswith("Delta")
        marking.score(4)
        marking.press("Escape")
        assert marking.outcome == "not marked"
        merge_files(course, NAME, [first := marking.save(tmp_path / "first")])
        assert essay_marks(course) == {"annie": "2.5", "bobby": "1", "cyril": "2.5", "diana": ""}
        assert "Half a thou" in feedback(course, "cyril")

        marking.edit_comment(1, "Explains the noise", 0.5)
        merge_files(course, NAME, [marking.save(tmp_path)])
    assert merge_files(course, NAME, [first]).exit_status == 0  # an old file undoes nothing
    assert essay_marks(course) == {"annie": "2", "bobby": "0.5", "cyril": "2.5", "diana": ""}
    assert "Explains the noise (+0.5)" in feedback(course, "bobby")

    with MarkingPage(browser, page_of(course)) as elsewhere:
        elsewhere.page.set_input_files("#chosen", first)
        elsewhere.page.get_by_text("1 to mark").wait_for()
        elsewhere.go_to("Beta")
        assert elsewhere.outcome == "1 / 3"


def test_a_new_page_settles_a_conflict_and_asks_again_for_a_changed_answer(
    browser, course, tmp_path
):
    write_pages(course, NAME)
    with MarkingPage(browser, page_of(course)) as marking:
        marking.mark_all(lambda question, text: 2)
        mark(course, "annie", "why", 1)
        hand_in(course, "again", bobby=filled("id-bobby", why="Epsilon."))
        told = merge_files(course, NAME, [marking.save(tmp_path)])
        assert "annie, why: formgrader gave 1, marker gave 2" in str(told)
        assert essay_marks(course) == {"annie": "1", "bobby": "", "cyril": "2", "diana": "2"}

        write_pages(course, NAME)
        marking.open(page_of(course))
        # Answers come in a random order, so it opens on either of the two that are left.
        assert marking.text("saved") == "2 to mark"
        assert marking.answer.startswith(("Alpha", "Epsilon"))
        marking.go_to("Epsilon")
        assert (marking.answer, marking.outcome) == ("Epsilon.", "not marked")
        marking.press("f")
        marking.go_to("Alpha")
        assert "In conflict: formgrader gave 1" in marking.text("differs")
        marking.score(2.5)
        assert merge_files(course, NAME, [marking.save(tmp_path)]).exit_status == 0
    assert essay_marks(course) == {"annie": "2.5", "bobby": "3", "cyril": "2", "diana": "2"}


def test_two_markers_conflict_shows_on_a_new_page_and_stays_settled(browser, course, tmp_path):
    write_pages(course, NAME)
    with MarkingPage(browser, page_of(course)) as one, MarkingPage(browser, page_of(course)) as two:
        one.mark_all(lambda question, text: 2)
        two.mark_all(lambda question, text: 3 if text.startswith(("Alpha", "Beta")) else 2)
        files = [one.save(tmp_path / "one"), two.save(tmp_path / "two")]
        assert merge_files(course, NAME, files).exit_status == 1
        write_pages(course, NAME)
        one.open(page_of(course))
        assert one.text("saved") == "2 to mark"
        one.go_to("Alpha")
        assert "In conflict: marker gave 3." in one.text("differs")
        one.score(2)
        files.append(one.save(tmp_path))
    told = merge_files(course, NAME, files[2:])
    assert "bobby, why" in str(told) and "annie" not in str(told)
    assert essay_marks(course) == {"annie": "2", "bobby": "", "cyril": "2", "diana": "2"}
    mark(course, "bobby", "why", 1)
    for _ in range(2):
        assert merge_files(course, NAME, files).exit_status == 0
    assert essay_marks(course) == {"annie": "2", "bobby": "1", "cyril": "2", "diana": "2"}


def test_text_stays_text_and_mathematics_shows_on_a_phone(browser, course):
    write_pages(course, NAME)
    phone = {"viewport": {"width": 360, "height": 700}, "offline": True}
    with MarkingPage(browser, page_of(course), **phone) as marking:
        marking.go_to("Delta")
        marking.new_comment("<img src=x onerror=alert(1)>", 1)
        assert "<script>alert(1)</script>" in marking.answer
        assert marking.page.locator("main img[src], main a[href^=javascript]").count() == 0
        above, below = (part.bounding_box() for part in marking.page.locator("#answer mi").all())
        assert above["y"] + above["height"] <= below["y"]
        assert marking.page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_marker_takes_or_overrides_the_score_of_a_check_that_could_not_decide(browser, tmp_path):
    course = referred.make_course(tmp_path / "course")
    proofs = {"annie": referred.UNREAD, "bobby": referred.UNCONFIRMED}
    hand_in(course, **{who: referred.answered(course, who, text) for who, text in proofs.items()})
    write_pages(course, NAME)
    with MarkingPage(browser, page_of(course)) as marking:
        marking.go_to("dimension")
        assert "cannot follow line 2" in marking.text("checked")
        assert (marking.outcome, marking.text("suggested")) == ("not marked", "9 / 10")
        marking.press("a")
        marking.go_to("∝")
        marking.score(7)
        assert merge_files(course, NAME, [marking.save(tmp_path)]).exit_status == 0
    assert totals(course) == {"annie": ("graded", "9"), "bobby": ("graded", "7")}
