"""`linlab release`: nothing in release/ changes unless every assignment passes."""

import tempfile
from pathlib import Path

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError, visible_files
from linlab_grader.gradebook import register
from linlab_grader.release.definitions import definition_faults
from linlab_grader.release.generate import generate
from linlab_grader.release.leaks import leaks
from linlab_grader.release.solutions import solution_faults
from linlab_grader.sandbox import Sandbox
from linlab_grader.settings import Settings


def release(course: Course, names: list[str], students: int) -> None:
    assignments = [Assignment.load(course, name) for name in names]
    ids = [f"simulated-{number:03}" for number in range(1, students + 1)]
    with (
        # The code is the instructor's own, so releasing works where confinement does not.
        Sandbox(Settings.load(course.root).limits, hidden=[course.root], confined=False) as sandbox,
        # Beside release/, so that the last step is a rename.
        tempfile.TemporaryDirectory(prefix=".release-", dir=course.root) as scratch,
    ):
        sandbox.verify()
        made = []
        for assignment in assignments:
            folder = generate(assignment, Path(scratch))
            if found := faults(assignment, folder, sandbox, ids):
                heading = f"{assignment.name} is not fit to release; release/ is unchanged."
                raise CourseError("\n  ".join([heading, *found]))
            print(f"{assignment.name}: verified")
            made.append(folder)
        for assignment in assignments:
            for notice in register(course, assignment):
                print(notice)
        course.release.mkdir(exist_ok=True)
        for folder in made:
            target = course.release / folder.name
            if target.exists():
                target.rename(Path(scratch, f"former-{folder.name}"))
            folder.rename(target)
    print(f"Wrote {course.release / made[0].name if len(made) == 1 else course.release}")


def faults(assignment: Assignment, folder: Path, sandbox: Sandbox, ids: list[str]) -> list[str]:
    """Why the assignment, whose student's copy is in `folder`, is not fit to release."""
    assignment.verify_points()
    found = list(leaks(assignment, list(visible_files(folder).values())))
    if assignment.checks:
        try:
            found += definition_faults(assignment, assignment.checks, ids)
        except Exception as error:
            found.append(f"checks.py or data.py raises {type(error).__name__}: {error}")
    return found + list(solution_faults(assignment, sandbox, ids))
