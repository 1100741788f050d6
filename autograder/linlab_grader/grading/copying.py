"""The step that looks for copying: it gathers the sheets, reading only those that are new."""

import sqlite3
from collections.abc import Callable, Mapping
from functools import partial

from linlab_grader.assignment import Assignment
from linlab_grader.cells import Notebook
from linlab_grader.digests import digest
from linlab_grader.gradebook.record import Record
from linlab_grader.gradebook.sheets import StoredSheet, load_sheets, update_sheets
from linlab_grader.grading.stored_files import autograded_digest, autograded_paths, read_autograded
from linlab_grader.grading.typed_ids import team_leaders
from linlab_grader.intake.entries import close_archives
from linlab_grader.intake.layouts import folder_entries
from linlab_grader.parallel import map_batches
from linlab_grader.results.model import Copying
from linlab_grader.settings import Settings
from linlab_grader.similarity.earlier import earlier_entries, entry_digest, read_earlier
from linlab_grader.similarity.evidence import Class, find_copies
from linlab_grader.similarity.sheets import Sheet, SheetReader, features_of

_SHEETS_A_TASK = 100

_Reading = Callable[[], Sheet]


def find_copying(
    db: sqlite3.Connection,
    assignment: Assignment,
    settings: Settings,
    config_digest: str,
    records: Mapping[str, Record],
) -> Copying:
    reader, readings = SheetReader(assignment), dict[str, _Reading]()

    def wanted(source: object, reading: _Reading) -> str:
        readings[key := _key(config_digest, source)] = reading
        return key

    graded = {s: r for s, r in records.items() if r.result.answers and not r.unreadable}
    graded = {student: graded[student] for student in sorted(set(team_leaders(graded).values()))}
    students = {
        student: wanted(_source(record), partial(_read_submission, reader, record))
        for student, record in graded.items()
    }
    earlier = {
        entry.name: wanted(
            entry_digest(entry), partial(read_earlier, reader, settings.intake, entry)
        )
        for name, place in settings.earlier.items()
        if place.exists()
        for entry in earlier_entries(name, place)
    }
    handed_out = reader.given()
    given = wanted(handed_out, partial(features_of, handed_out))
    model = wanted("model answers", reader.model)
    sheets = _stored_or_read(db, assignment.name, readings)
    close_archives()

    found = {name: sheets[key] for name, key in earlier.items() if sheets[key].texts}
    own = {student: sheets[key] for student, key in students.items()}
    results = {student: record.result for student, record in graded.items()}
    copies = find_copies(reader, Class(own, results, sheets[model], found, sheets[given]))
    notices = [
        f"similarity.earlier in linlab.toml names {place}, which does not exist, so nothing was "
        "compared with it."
        for place in settings.earlier.values()
        if not place.exists()
    ]
    return Copying(tuple(copies), len(found), tuple(notices))


def sheet_to_store(
    reader: SheetReader, record: Record, notebooks: Mapping[str, Notebook]
) -> dict[str, StoredSheet]:
    """Of a submission that has just been graded, by the key under which the search finds it."""
    sheet = reader.read(notebooks, _modules(reader.assignment, record.student))
    return {_key(record.result.config_digest, _source(record)): sheet.to_stored()}


def _key(config_digest: str, source: object) -> str:
    return digest([config_digest, source])


def _source(record: Record) -> object:
    return [record.result.autograded_digest, record.files.digests]


def _read_submission(reader: SheetReader, record: Record) -> Sheet:
    assignment, student = reader.assignment, record.student
    if autograded_digest(assignment, student) != record.result.autograded_digest:
        return reader.read({})  # stock nbgrader has written there, and linlab could not regrade it
    paths = autograded_paths(assignment, student)
    notebooks = {name: read_autograded(path) for name, path in paths.items()}
    return reader.read(notebooks, _modules(assignment, student))


def _modules(assignment: Assignment, student: str) -> list[str]:
    beside = folder_entries(assignment.course.submitted(student, assignment.name))
    return [e.read().decode(errors="replace") for e in beside if e.file and e.name.endswith(".py")]


def _stored_or_read(
    db: sqlite3.Connection, assignment: str, readings: Mapping[str, _Reading]
) -> dict[str, Sheet]:
    stored = load_sheets(db, assignment)
    missing = [key for key in readings if key not in stored]
    read = partial(_read, readings)
    batches = map_batches(read, missing, _SHEETS_A_TASK, read)
    new = {key: sheet for batch in batches for key, sheet in batch.items()}
    update_sheets(db, assignment, new, stored.keys() - readings.keys())
    return {key: Sheet.from_stored(*(new.get(key) or stored[key])) for key in readings}


def _read(readings: Mapping[str, _Reading], keys: list[str]) -> dict[str, StoredSheet]:
    return {key: readings[key]().to_stored() for key in keys}
