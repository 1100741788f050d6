"""What the search for copying has read before, so that a rerun reads only what is new."""

import sqlite3
from collections.abc import Iterable, Mapping

from linlab_grader.gradebook.database import transaction

StoredSheet = tuple[str, bytes]


def load_sheets(db: sqlite3.Connection, assignment: str) -> dict[str, StoredSheet]:
    """By the digest of what each was read from."""
    query = "SELECT digest, texts, features FROM linlab_sheet WHERE assignment = ?"
    return {
        digest: (texts, features) for digest, texts, features in db.execute(query, [assignment])
    }


def update_sheets(
    db: sqlite3.Connection, assignment: str, new: Mapping[str, StoredSheet], gone: Iterable[str]
) -> None:
    with transaction(db):
        db.executemany(
            "DELETE FROM linlab_sheet WHERE assignment = ? AND digest = ?",
            [(assignment, digest) for digest in gone],
        )
        save_sheets(db, assignment, new)


def save_sheets(db: sqlite3.Connection, assignment: str, new: Mapping[str, StoredSheet]) -> None:
    db.executemany(
        "REPLACE INTO linlab_sheet VALUES (?, ?, ?, ?)",
        [(assignment, digest, *sheet) for digest, sheet in new.items()],
    )
