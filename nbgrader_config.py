"""Makes nbgrader's commands, and formgrader's buttons, release and grade as linlab's do.

Without this file `nbgrader autograde` gives honest work the same scores, but runs it unconfined.
"""

from linlab_grader import nbgrader_door, release

c = get_config()  # noqa: F821  (nbgrader provides it)

release.configure(c)
nbgrader_door.configure(c)
