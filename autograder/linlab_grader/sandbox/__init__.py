"""Runs students' code in confined children of one clean, warm parent.

`launcher`, `child` and `meter` run in the grader. `parent` is the process that forks;
`confinement` and `inside` run in it and in its children.
"""

from linlab_grader.sandbox.errors import SandboxError
from linlab_grader.sandbox.launcher import Sandbox
from linlab_grader.sandbox.limits import Limits

__all__ = ["Limits", "Sandbox", "SandboxError"]
