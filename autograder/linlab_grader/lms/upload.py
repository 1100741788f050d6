"""The files of results/ASSIGNMENT/upload/."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from linlab_grader.lms.matching import Matching, Sender
from linlab_grader.results.feedback import page_name
from linlab_grader.results.model import Outline, StudentResult

# Before Moodle 4.1 the prefix ends with an underscore, and the importer needs it.
_MOODLE_PREFIX = re.compile(r"(.*)_(\d+)_assignsubmission_[a-z]+(_?)")


def upload_files(
    matching: Matching | None,
    outline: Outline,
    results: Iterable[StudentResult],
    senders: Sequence[Sender],
    feedback_folder: Path,
) -> dict[str, bytes]:
    """The roster filled in and, for Moodle, the zip of feedback pages, by file name."""
    files = {}
    if matching:
        by_line = {
            seat.line: result
            for result in results
            for seat in matching.seats.get(result.student, ())
        }
        name = Path(matching.roster.table.name).with_suffix(".csv").name
        files[name] = matching.roster.filled(outline, by_line)
    pages = {
        f"{folder}/feedback.html": feedback_folder / page_name(sender.student)
        for sender in senders
        if (folder := _moodle_folder(sender, matching))
    }
    if pages:
        files["feedback.zip"] = _zipped(pages)
    return files


def _moodle_folder(sender: Sender, matching: Matching | None) -> str | None:
    """Moodle splits the folder's name at underscores, and takes the second part for the id."""
    seat = matching.seat(sender.student) if matching else None
    if matching and (seat is None or matching.roster.lms != "moodle"):
        return None
    if sender.lms == "moodle" and (prefix := _MOODLE_PREFIX.match(sender.prefix or "")):
        name, id, ending = prefix.groups()
    elif seat and not seat.team:
        name, id, ending = seat.name, seat.lms_id, "_"
    else:
        return None  # such as the default group, which has no id
    safe_name = re.sub(r"[_/\\]", " ", name)
    return f"{safe_name}_{id}_assignsubmission_file{ending}"


def _zipped(pages: dict[str, Path]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, path in sorted(pages.items()):
            entry = zipfile.ZipInfo(name)  # undated, so the same pages give the same zip
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()
