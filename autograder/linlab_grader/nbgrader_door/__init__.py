"""nbgrader's way in: `nbgrader autograde` and formgrader's button use linlab's repair and judge."""

import os
import sysconfig
from typing import Any

_STEPS = "linlab_grader.nbgrader_door.steps"


def configure(c: Any) -> None:
    """By name, so that other nbgrader commands import none of this.

    Lists are assigned whole: formgrader reads its configuration again at each request, and an
    `append` would add a step each time.
    """
    # To make a gradebook nbgrader runs `alembic`, which it finds only in an activated environment.
    path, scripts = os.environ.get("PATH", "").split(os.pathsep), sysconfig.get_path("scripts")
    if scripts not in path:
        os.environ["PATH"] = os.pathsep.join([*path, scripts])
    c.Autograde.pre_convert_hook = "linlab_grader.nbgrader_door.reading.expect_renamed_notebooks"
    c.Autograde.exporter_class = "linlab_grader.nbgrader_door.reading.RepairingExporter"
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = [
        f"{_STEPS}.SandboxedExecute",
        f"{_STEPS}.SaveGrades",
        "nbgrader.preprocessors.AssignLatePenalties",
    ]
    c.AssignLatePenalties.plugin_class = "linlab_grader.lms.late_plugin.LatePenalty"
