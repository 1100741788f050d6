"""The instructor's own solutions, graded as a student's would be."""

from collections.abc import Mapping

from linlab_grader import cells
from linlab_grader.assignment import Assignment, answered
from linlab_grader.course import CourseError
from linlab_grader.graders import Grader, grade_with, in_turn
from linlab_grader.notebook_grading import NotebookResult

WAYS_ROUND = (
    "Install a missing package (for a container, list it under [sandbox] packages in linlab.toml), "
    "name a folder of data under [sandbox] readable, write files beside the notebook or, if you "
    "trust every submission, use --no-sandbox."
)


def grade_model_answers(
    sandbox: Grader, assignment: Assignment, student: str, every_plot: bool = True
) -> dict[str, NotebookResult]:
    """Without `every_plot`, given plots count as saved in the notebook, as a student's are."""
    saved = {} if every_plot else {"saved_pictures": [""]}

    def grade(name: str, files: Mapping[str, bytes]) -> NotebookResult:
        notebook = answered(assignment, name, student)
        notebook["cells"] = [cell | saved for cell in notebook["cells"]]
        return grade_with(sandbox, assignment, name, notebook, files)

    return in_turn(assignment, assignment.editable_files(), grade)


def try_solutions(sandbox: Grader, assignment: Assignment) -> list[str]:
    """A notice for each test that the solutions fail, since right answers may fail it too.

    Raises if that is the grader's doing, or for something that it lacks or forbids.
    """
    notices = []
    runs = grade_model_answers(sandbox, assignment, "simulated", every_plot=False)
    for name, run in runs.items():
        failed = [
            item.id
            for item in assignment.items
            if item.notebook == name and not item.manual and item.id not in run.verdicts
            if (score := run.scores[item.cell]) is not None and score < item.points
        ]
        solved = not all(map(cells.is_untouched, filter(cells.is_answer, run.notebook["cells"])))
        causes = run.obstacles or [note.text for note in run.notes if failed and solved]
        if causes:
            advice = f" {WAYS_ROUND}" if run.obstacles else ""
            raise CourseError(
                f"Nothing was graded, because the solutions of {assignment.name}/{name}.ipynb "
                f"cannot earn their marks here. {' '.join(causes)}{advice}"
            )
        if failed:
            notices.append(
                f"Your own solutions in {name}.ipynb lose marks on {', '.join(failed)}, so right "
                f"answers may too. `linlab release {assignment.name}` says why."
            )
    return notices
