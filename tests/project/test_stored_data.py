"""What a released version stored must keep opening. Never regenerate the files in stored/."""

import csv
import hashlib
import json
import zipfile
from pathlib import Path

import pytest

from linlab.checking import student_data
from linlab.checking.plain import to_plain
from linlab_grader.cli import main

STORED = Path(__file__).with_name("stored")
SOURCE = Path(__file__).parents[2] / "source"
DIGESTS = json.loads((STORED / "data-digests.json").read_bytes())


def test_a_course_graded_and_marked_in_format_1_keeps_its_grades(tmp_path, monkeypatch):
    with zipfile.ZipFile(STORED / "course-1.zip") as course:
        course.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["grade", "lead-times", "submitted"]) == 0
    results = tmp_path / "results" / "lead-times"
    rows = csv.DictReader((results / "grades.csv").read_text(encoding="utf-8").splitlines())
    assert [(row["student"], row["status"], row["score"]) for row in rows] == [
        ("simulated-1", "graded", "7.5"),
        ("simulated-2", "needs_marking", "5"),
    ]
    assert b"Name the spread." in (results / "feedback" / "simulated-1.html").read_bytes()


def digest(name):
    text = json.dumps(to_plain(vars(student_data(SOURCE / name, "simulated"))))
    rounded = json.loads(text, parse_float=lambda number: f"{float(number):z.6f}")
    return hashlib.sha256(json.dumps(rounded).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", DIGESTS)
def test_a_students_data_has_not_changed(name):
    assert digest(name) == DIGESTS[name], "saved worksheets hold answers worked from the old data"
