"""Run a saved worksheet from top to bottom in a fresh kernel, leaving the file as it is."""

import json
from pathlib import Path
from typing import NamedTuple

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

SECONDS_A_CELL = 60
_SCORE = "from linlab.checking.session import Worksheet\nWorksheet.latest.score()"


class CannotRun(Exception):
    """The message names the cause."""


class Outcome(NamedTuple):
    scores: str
    complete: bool
    errors: list[str]


def rerun(path: Path) -> Outcome:
    sources = _code(path)
    notebook = new_notebook(cells=[new_code_cell(source) for source in [*sources, _SCORE]])
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
        allow_errors=True,
        timeout=SECONDS_A_CELL,
        interrupt_on_timeout=True,
        resources={"metadata": {"path": str(path.resolve().parent)}},
    )
    try:
        client.execute()
    except DeadKernelError:
        stopped = next(cell for cell in notebook.cells if cell.execution_count is None)
        raise CannotRun(f"Python stopped at or just before {_named(stopped.source)}.") from None
    errors = [
        f"{output.ename} in {_named(cell.source)}: {output.evalue}"
        for cell in notebook.cells[:-1]
        for output in cell.outputs
        if output.output_type == "error"
    ]
    table = notebook.cells[-1].outputs[-1]
    if table.output_type != "execute_result":
        cause = errors[0] if errors else "it has no cell that calls linlab.worksheet(student)."
        raise CannotRun(f"{path} did not open as a worksheet: {cause}")
    return Outcome(table.data["text/plain"], table.metadata["complete"], errors)


def _code(path: Path) -> list[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except OSError as error:
        raise CannotRun(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise CannotRun(f"{path} is not a whole notebook: {error}.") from error
    return [source for source in sources if source.strip()]


def _named(source: str) -> str:
    return f"the cell that starts {source.strip().splitlines()[0][:50]!r}"
