"""A course with one proof, and answers to it that the check can and cannot decide."""

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from tests.grader.course import DATA, NAME, cell, exercise, source_notebook, write_folder

CHECKS = """
from linlab.checking import Prove
from linlab.proofs import Theorem

THEOREM = Theorem(
    scalars="xbar Sxx",
    sequences={"n": "x_i h_i"},
    facts={"leverage": "h_i = 1/n + (x_i - xbar)^2/Sxx", "Sxx": "Sxx = sum((x_i - xbar)^2)"},
    assume="Sxx > 0",
    goals="sum(h_i) = 2",
)
EXERCISES = [Prove("proof_total", points=10, theorem=THEOREM)]
"""
PROVED = "sum(h_i) = 1 + sum((x_i - xbar)^2)/Sxx = 2"
UNREAD = f"{PROVED}\nsum(h_i) = dimension(Sxx)"  # which the check gives 9
UNCONFIRMED = f"{PROVED}\nh_i ∝ x_i"  # 10
FALSE = f"{PROVED}\nSxx = 0"  # 9


def source(solution=PROVED):
    notebook = source_notebook()
    notebook["cells"][4:-1] = exercise("proof_total", f'proof_total = r"""\n{solution}\n"""', 10)
    return notebook


def make_course(root, checks=CHECKS):
    files = {f"{NAME}.ipynb": source(), "data.py": DATA, "checks.py": checks}
    write_folder(root / "source" / NAME, files)
    return Course(root)


def answered(course, student, proof):
    notebook = Assignment.load(course, NAME).masters[NAME]
    cell(notebook, "student")["source"] = f'student = "id-{student}"'
    cell(notebook, "proof_total")["source"] = f'proof_total = r"""\n{proof}\n"""'
    return notebook
