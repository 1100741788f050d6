import json

import pytest

from linlab_grader.assignment import Assignment
from linlab_grader.lms.matching import match
from linlab_grader.lms.roster import read_roster
from linlab_grader.lms.upload import upload_files
from linlab_grader.results.model import Outline

NAME = "03-least-squares"


@pytest.fixture
def outline(tmp_path):
    """An assignment of one essay, worth 8 points."""
    folder = tmp_path / "source" / NAME
    folder.mkdir(parents=True)
    tags = {"grade_id": "essay", "grade": True, "solution": True, "points": 8}
    cell = {"cell_type": "markdown", "source": "", "metadata": {"nbgrader": tags}}
    (folder / f"{NAME}.ipynb").write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
    return Outline(Assignment(NAME, folder))


@pytest.fixture
def upload(tmp_path, outline):
    """The files to upload, given a roster and each sender's result."""

    def upload(path, results, column=None):
        matching = path and match(read_roster(path, NAME, column), list(results))
        for sender in results:
            (tmp_path / f"{sender.student}.html").write_text(sender.student, encoding="utf-8")
        return upload_files(matching, outline, list(results.values()), list(results), tmp_path)

    return upload
