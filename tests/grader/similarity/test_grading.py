"""What `linlab grade` and `linlab demo` say of copying, and where they must not say it."""

import csv
import sqlite3
import zipfile
from contextlib import closing

import pytest
from bs4 import BeautifulSoup

from linlab.checking import student_data
from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook.sheets import load_sheets
from linlab_grader.grading.run import grade
from linlab_grader.similarity.sheets import SheetReader
from linlab_grader.simulation import demo
from tests.grader.course import NAME, filled, grades, write_folder, zipped
from tests.grader.instructor import hand_in

ESSAY = (
    "A straight line is the plainest summary that these twelve points will bear. Its misses show "
    "no bend and no fan, and a curve with more coefficients would only chase the noise of this one "
    "sample. I would <script>alert(1)</script> not trust it beyond the range that we observed."
)


def listed(course, name=NAME):
    with (course.results(name) / "similarity.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["student", "source", "evidence"]
    return {(student, source): evidence for student, source, evidence in rows}


def section(course):
    report = (course.results(NAME) / "report.html").read_text(encoding="utf-8")
    return BeautifulSoup(report, "html.parser").select_one("#copying")


def test_a_copy_is_shown_to_the_instructor_alone_and_changes_no_score(course, monkeypatch):
    folders = {
        f"{name}_{n}_assignsubmission_file/tp1.ipynb": filled(name, why=essay)
        for n, (name, essay) in enumerate({"Ann": ESSAY, "Bob": ESSAY, "Cy": "Why not?"}.items())
    }
    write_folder(course.root, {"in.zip": zipped(folders)})
    summary = grade(course, NAME, course.root / "in.zip")
    assert listed(course).keys() == {("Ann_0", "Bob_1"), ("Bob_1", "Ann_0")}
    assert "Possible copying, 1 pair" in str(summary)
    shown = section(course)
    assert [pre.text for pre in shown.select("pre")] == [ESSAY, ESSAY] and shown.mark
    assert not shown.script
    assert {(row["score"], row["notes"]) for row in grades(course).values()} == {("7", "")}
    with zipfile.ZipFile(course.results(NAME) / "upload/feedback.zip") as upload:
        pages = [upload.read(name).decode() for name in upload.namelist() if "Ann" in name]
    pages.append(next(course.folder("autograded").glob("Ann_0/*/*.ipynb")).read_text())
    assert len(pages) == 2
    assert not [word for word in ("Bob", "opying", "alike") for page in pages if word in page]

    log, original = course.root / "read", SheetReader.read

    def logged(*arguments):
        with log.open("a") as file:  # a worker may be the one that reads
            file.write("sheet ")
        return original(*arguments)

    monkeypatch.setattr(SheetReader, "read", logged)
    hand_in(course, Bob_1=filled("Bob", why="My own words."))
    assert (listed(course), log.read_text()) == ({}, "sheet ")


def test_a_sheet_read_while_grading_is_the_one_that_the_stored_files_give(course):
    work = {"ann/tp1.ipynb": filled("ann", why=ESSAY), "ann/own.py": b"def f(x):\n return x + 1"}
    write_folder(course.root, {"in.zip": zipped(work | {"bob/tp1.ipynb": filled("")})})
    found = []
    for _ in range(2):
        grade(course, NAME, course.root / "in.zip")
        with closing(sqlite3.connect(course.gradebook)) as db, db:
            found.append(load_sheets(db, NAME))
            db.execute("DELETE FROM linlab_sheet")
    assert found[0] == found[1]
    assert any("return x + 1" in texts for texts, _ in found[0].values())


def test_a_classmates_numbers_or_id_are_evidence(course):
    mean = student_data(course.source / NAME, "a").y.mean()
    notebooks = {
        "ann": filled("a", mean_y=f"mean_y = {mean:.6f}"),
        "bob": filled("b", mean_y=f"mean_y = {mean:.6f}"),
        "cy": filled("c", mean_y="mean_y = 9.87654"),
        "di": filled("d"),
        "the model answers": filled("d"),
    }
    hand_in(course, **notebooks)
    found = listed(course)
    assert found.keys() == {
        ("bob", "ann"),
        ("di", "the model answers"),
        ("the model answers", "di"),
    }
    assert f"wrong for bob and right for ann: {mean:.6f} in mean_y" in found["bob", "ann"]
    assert section(course).select_one("mark.number").text == f"{mean:.6f}"


def test_earlier_years_are_read_from_a_course_or_a_download(course):
    old, other = course.root / "old", " ".join(reversed(ESSAY.split()))
    files = {
        "2025/submitted/zed/tp1/tp1.ipynb": filled("z", why=ESSAY),
        "2025/submitted/zed/tp2/tp2.ipynb": {"cells": []},
        "2025/submitted/yan/tp1/tp1.ipynb": "{ damaged",
        "2026.zip": zipped({"Xi_4_assignsubmission_file/work.ipynb": filled("x", why=other)}),
    }
    write_folder(old, files)
    places = ["old/2025/", "old/2026.zip", "old/2024"]
    write_folder(course.root, {"linlab.toml": f"[similarity]\nearlier = {places}"})
    summary = hand_in(course, ann=filled("a", why=ESSAY), bob=filled("b", why=other))
    assert listed(course).keys() == {
        ("ann", "earlier: old/2025/submitted/zed/tp1/tp1.ipynb"),
        ("bob", "earlier: old/2026.zip/Xi_4_assignsubmission_file/work.ipynb"),
    }
    assert "2 notebooks from earlier years" in section(course).text
    assert "2024, which does not exist" in str(summary)

    write_folder(course.root, {"linlab.toml": "[similarity]\nearlier = '.'"})
    with pytest.raises(CourseError, match="holds this year's work too"):
        hand_in(course)


def test_the_demo_lists_its_planted_copy_and_nothing_else(tmp_path):
    assert demo.demo(tmp_path, confined=True) == 0
    ((pair, evidence),) = listed(Course(tmp_path), demo.WORKSHEET).items()
    assert pair == (demo.COPIER, demo.COPIED)
    assert "Typed numbers" in evidence and "Nearly all" in evidence
