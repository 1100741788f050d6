"""nbgrader's gradebook.db, the one store of grades.

It is read and written with sqlite3. nbgrader's own `Gradebook` takes seconds to import and commits
row by row, whereas a submission here is written whole or not at all.
"""

from linlab_grader.gradebook.book import Gradebook, register

__all__ = ["Gradebook", "register"]
