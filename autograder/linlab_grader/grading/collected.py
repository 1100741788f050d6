"""submitted/<student>/<assignment>/, nbgrader's place for what was handed in.

A submission from anywhere else is copied there, with a receipt. It can then be regraded without
the folder or zip that it came in, by `linlab grade` and by formgrader's button alike.
"""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from linlab_grader.grading.files import Writer
from linlab_grader.intake.entries import Entry, list_folder
from linlab_grader.intake.layouts import RECEIPT, TIMESTAMP
from linlab_grader.intake.selection import Selection
from linlab_grader.lms.matching import Sender
from linlab_grader.notes import Note


@dataclass(frozen=True)
class Receipt:
    """What was learnt on choosing the files, which the chosen files no longer show."""

    sender: Sender
    notes: list[Note]
    damaged: list[str]


def receipt(folder: Path) -> Receipt | None:
    try:
        fields = json.loads((folder / RECEIPT).read_bytes())
        notes = [Note(**note) for note in fields["notes"]]
        return Receipt(Sender(**fields["sender"]), notes, fields["damaged"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def entries(folder: Path) -> list[Entry]:
    found = list_folder(folder) if folder.is_dir() else ()
    return [entry for entry in found if entry.parts != (TIMESTAMP,)]


def holds(folder: Path, entry: Entry) -> bool:
    return entry.file is not None and entry.file.is_relative_to(folder)


def collect(writer: Writer, folder: Path, sender: Sender, selection: Selection) -> None:
    """Whatever is replaced moves to submitted/<student>/.earlier/."""
    there = entries(folder)
    same = {entry.name for entry in there} == selection.files.keys() and all(
        not entry.refusal and entry.read() == selection.files[entry.name] for entry in there
    )
    written = json.dumps(
        {"version": 1} | asdict(Receipt(sender, selection.notes, selection.damaged))
    )
    if not same:
        files = selection.files | {RECEIPT: written.encode()}
        writer.write_folder(folder, files, old_to=folder.parent / ".earlier")
    elif receipt(folder):
        writer.write(folder / RECEIPT, written)


def stamp(writer: Writer, folder: Path, time: datetime | None) -> None:
    """formgrader counts a submission as graded only if this file agrees with the gradebook."""
    path, text = folder / TIMESTAMP, f"{time} UTC"
    if time and not (path.exists() and path.read_bytes() == text.encode()) and receipt(folder):
        writer.write(path, text)
