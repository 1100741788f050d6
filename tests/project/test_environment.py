"""pyproject.toml, environment.yml and constraints.txt agree, and name all that is used."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from linlab_grader.layout.contents import STUDENT_DEPENDENCIES

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DEPENDENCIES = [Requirement(line) for line in PROJECT["dependencies"]]


def test_environment_yml_is_in_step():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    *conda, pip = environment["dependencies"]
    lines = [line.replace("matplotlib-base", "matplotlib") for line in conda + pip["pip"]]
    listed = {Requirement(line) for line in lines if line not in ("pip", ".")}
    assert listed == {*DEPENDENCIES, Requirement("python" + PROJECT["requires-python"])}
    assert environment["channels"] == ["conda-forge", "nodefaults"]


def test_every_dependency_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for wanted in DEPENDENCIES + [Requirement(r) for r in PROJECT["optional-dependencies"]["dev"]]:
        assert wanted.specifier.contains(pins[wanted.name], prereleases=True)


def imported_distributions(folder):
    modules = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.split(".")[0])
    outside = modules - sys.stdlib_module_names - {"linlab", "linlab_grader"}
    owners = packages_distributions()
    return {canonicalize_name(owners.get(module, [module])[0]) for module in outside}


def test_all_that_is_imported_is_declared():
    assert imported_distributions("lib") <= STUDENT_DEPENDENCIES
    declared = {requirement.name for requirement in DEPENDENCIES}
    assert imported_distributions("autograder") | STUDENT_DEPENDENCIES <= declared


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_imports_nothing_heavy():
    printed = python(
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        "from linlab_grader.cli import main; main(['--help'])"
    )
    assert "release" in printed
    assert not {"numpy", "pandas", "nbgrader", "IPython", "jinja2"} & set(printed.split())


@pytest.mark.skipif(sys.platform == "win32", reason="those modules are absent anyway")
def test_a_student_needs_no_unix_only_module():
    printed = python(
        """
import os, pkgutil, runpy, signal, sys, json
import IPython.display, ipywidgets, nbclient  # these choose their modules by platform
for name in "fcntl grp pty pwd resource termios tty landlock pyseccomp linlab_grader".split():
    sys.modules[name] = None
del os.fork, signal.alarm, signal.setitimer, signal.SIGALRM
import linlab
for module in pkgutil.walk_packages(linlab.__path__, "linlab."):
    if module.name != "linlab.__main__":
        __import__(module.name)
os.chdir("source/03-least-squares")
for cell in json.load(open("03-least-squares.ipynb", encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]))
linlab.demos.residual_squares()
print(sheet.score().complete)
"""
    )
    assert printed.split()[-1] == "True"
