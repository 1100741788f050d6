"""nbgrader itself reads what linlab writes, and agrees with the rules that linlab restates."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook import database, register
from linlab_grader.grading.run import grade
from tests.grader.course import NAME, grades, make_course, source_notebook, tagged

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"


def described(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        version = db.execute("SELECT * FROM alembic_version").fetchall()
    return version, {name: sql.split() for name, sql in tables if not name.startswith("linlab_")}


def test_the_schema_is_nbgraders_own(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # alembic
    theirs, ours = make_course(tmp_path / "theirs"), make_course(tmp_path / "ours")
    Gradebook(f"sqlite:///{theirs.gradebook}").close()
    made_by_nbgrader = described(theirs.gradebook)
    for course in (theirs, ours):
        register(course, Assignment.load(course, NAME))
        assert described(course.gradebook) == made_by_nbgrader
        with Gradebook(f"sqlite:///{course.gradebook}") as book:
            assert book.find_assignment(NAME).max_score == 10


def test_checksums_and_scores_are_nbgraders():
    for cell in source_notebook()["cells"]:
        assert cells.checksum(cell) == utils.compute_checksum(nbformat.from_dict(cell))
    results = [
        {"output_type": "execute_result", "data": {"text/plain": text}}
        for text in ("0.0", "1.5", "-1", "nan", "False", "np.float64(0.0)")
    ]
    streams = [{"output_type": "stream", "name": name} for name in ("stdout", "stderr")]
    for output in [*results, *streams, {"output_type": "error"}]:
        cell = tagged("test", "", grade=True, points=2) | {"outputs": [output]}
        assert cells.auto_score(cell) == utils.determine_grade(nbformat.from_dict(cell))[0]


def test_nbgraders_example_gets_nbgraders_scores(tmp_path):
    shutil.copytree(GUIDE / "source/ps1", tmp_path / "source/ps1")
    shutil.copytree(GUIDE / "submitted", tmp_path / "submitted")
    whole = tmp_path / "submitted/hacker/ps1"
    shutil.copytree(whole, tmp_path / "submitted/cut/ps1")
    shutil.copytree(whole, tmp_path / "submitted/half/ps1")
    (tmp_path / "submitted/cut/ps1/problem1.ipynb").write_text("{")
    (tmp_path / "submitted/half/ps1/problem1.ipynb").unlink()
    before = {path: path.read_bytes() for path in tmp_path.glob("submitted/*/*/*")}
    course = Course(tmp_path)

    assert grade(course, "ps1", tmp_path / "submitted").exit_status == 0

    rows = grades(course, "ps1")
    assert [(rows[s]["score"], rows[s]["max_score"]) for s in ("bitdiddle", "hacker")] == [
        ("1.5", "13"),
        ("3", "13"),
    ]
    assert rows["hacker"]["notes"] == ""
    assert "edited: correct_squares, squares_invalid_input" in rows["bitdiddle"]["notes"]
    assert (rows["half"]["correct_squares"], rows["cut"]["correct_squares"]) == ("0", "")
    assert {path: path.read_bytes() for path in tmp_path.glob("submitted/*/*/*")} == before
    assert (course.autograded("hacker", "ps1") / "jupyter.png").exists()
    formgrader = NbGraderAPI(CourseDirectory(root=str(tmp_path)))
    assert formgrader.get_autograded_students("ps1") == set(rows)
    listed = {each["student"]: each for each in formgrader.get_submissions("ps1")}
    assert (listed["bitdiddle"]["score"], listed["hacker"]["max_score"]) == (1.5, 13)
    assert listed["hacker"]["needs_manual_grade"]
    assert datetime.fromisoformat(listed["hacker"]["timestamp"]).hour == 17  # 9 in Los Angeles


def test_a_locked_or_foreign_gradebook_is_called_what_it_is(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    assignment = Assignment.load(course, NAME)
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.01)
    with closing(sqlite3.connect(course.gradebook)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CourseError, match="another program is holding it"):
            register(course, assignment)
    course.gradebook.write_text("Not a database at all, though long enough to pass for one.")
    with pytest.raises(CourseError, match="not a database"):
        register(course, assignment)
