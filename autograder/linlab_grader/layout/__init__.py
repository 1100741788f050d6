"""`linlab init` and `linlab bundle`: lay a course down in a folder, or zip the student's copy."""

import zipfile
from pathlib import Path

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook import register
from linlab_grader.layout.contents import MATERIAL, instructor_files, student_files


def lay_down(folder: Path, student: bool, exams: list[str]) -> int:
    if exams and not student:
        raise CourseError("--exam goes with --student: an instructor's course has every exam.")
    files = student_files(_current_course(), exams) if student else instructor_files()
    kept = write_new(folder, files)
    course = Course(folder.resolve())
    if not student and not course.gradebook.exists():
        # `nbgrader autograde` and formgrader know only the assignments in the gradebook.
        for name in course.assignment_names():
            register(course, Assignment.load(course, name))
    print(f"Laid the course down in {folder}.")
    if kept:
        print("These files differ from the course's and were left as they are:", *kept, sep="\n  ")
    print(f"In that folder, open it with: {'python start.py' if student else 'linlab lab'}")
    return 0


def write_bundle(path: Path, exams: list[str]) -> int:
    if path.suffix.lower() != ".zip":
        raise CourseError(f"The bundle's name must end in .zip, and {path} does not.")
    files = student_files(_current_course(), exams)
    unfinished = path.with_name(f".{path.name}.part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(f"linlab-course/{name}", content)
    unfinished.replace(path)
    print(f"Wrote {path}, with {'the exams ' + ', '.join(exams) if exams else 'no exam'}.")
    return 0


def write_new(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files that are not there yet. Returns those that are, with other content."""
    kept = []
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.write_bytes(content)
        elif path.read_bytes() != content:
            kept.append(name)
    return kept


def _current_course() -> Course:
    """The instructor's own course, with their changes, if the command is run inside it."""
    try:
        return Course.find()
    except CourseError:
        return Course(MATERIAL)
