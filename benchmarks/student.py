"""What a student waits for, in a real kernel: `python -m benchmarks.student`.

A lesson's time includes starting and stopping the kernel. A worksheet is run with its solutions.
"""

import time
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


def run(path: Path) -> tuple[float, dict[str, float]]:
    """Seconds for the whole notebook, and for each code cell by id."""
    notebook = nbformat.read(path, 4)
    start = time.perf_counter()
    NotebookClient(notebook, resources={"metadata": {"path": str(path.parent)}}).execute()
    whole = time.perf_counter() - start
    cells = {}
    for cell in notebook.cells:
        if stamps := cell.metadata.get("execution"):
            busy, idle = (
                datetime.fromisoformat(stamps[f"iopub.status.{s}"]) for s in ("busy", "idle")
            )
            cells[cell.id] = (idle - busy).total_seconds()
    return whole, cells


def main() -> None:
    print("| chapter | whole lesson | its slowest cell | worksheet's set-up | slowest check |")
    print("|---|---|---|---|---|")
    for lesson in sorted(ROOT.glob("course/*.ipynb")):
        whole, cells = run(lesson)
        row = [lesson.stem, f"{whole:.1f} s", f"{max(cells.values()):.1f} s", "", ""]
        if (sheet := ROOT / "source" / lesson.stem / lesson.name).exists():
            _, cells = run(sheet)
            slowest = max(seconds for id, seconds in cells.items() if id.endswith("_check"))
            row[3:] = f"{cells['setup']:.1f} s", f"{slowest * 1000:.0f} ms"
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
