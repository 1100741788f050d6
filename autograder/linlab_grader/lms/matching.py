"""Which rows of the roster each submission belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from linlab_grader.course import CourseError
from linlab_grader.lms.names import squeezed, words
from linlab_grader.lms.seats import Roster, Seat
from linlab_grader.notes import Note


@dataclass(frozen=True)
class Sender:
    """Who handed in a submission, as far as the zip or folder tells."""

    student: str
    name: str
    lms: str | None = None  # "moodle" or "canvas"
    lms_id: str | None = None
    prefix: str | None = None  # of the entries in Moodle's zip
    flagged_late: bool = False


@dataclass(frozen=True)
class Matching:
    roster: Roster
    seats: dict[str, list[Seat]]  # by student; a team has several
    absent: list[Seat]
    notes: dict[str, tuple[Note, ...]]  # for every student

    def seat(self, student: str) -> Seat | None:
        """The student's row. A team's rows count as one, with the latest of their due dates."""
        seats = self.seats.get(student, [])
        if len(seats) <= 1:
            return seats[0] if seats else None
        dues = [seat.due for seat in seats if seat.due]
        return replace(seats[0], name=seats[0].team, due=max(dues, default=None))


def match(roster: Roster, senders: Sequence[Sender]) -> Matching:
    """Match by the site's ids; files that did not come from the site, by name or login."""
    index = _Index(roster)
    seats: dict[str, list[Seat]] = {}
    problems: dict[str, str] = {}
    owners: dict[int, str] = {}
    renamed = []
    for sender in sorted(senders, key=lambda sender: sender.lms != roster.lms):
        found, problem = index.find(sender)
        if rival := next((owners[seat.line] for seat in found if seat.line in owners), None):
            found, problem = [], f"Its row of the roster went to the submission of {rival}"
        if not found:
            problems[sender.student] = f"{problem}, so this grade is not in the file to upload."
            continue
        seats[sender.student] = found
        owners.update({seat.line: sender.student for seat in found})
        if sender.lms == "moodle" and not found[0].team and not _same_person(sender, found[0]):
            renamed.append(sender)
            problems[sender.student] = f"The zip gives this id the name {sender.name}."
    if senders and (not seats or (len(renamed) > 1 and len(renamed) > len(seats) / 2)):
        raise _mismatch(roster, senders, renamed)
    absent = [_absent(seat) for seat in roster.seats if seat.line not in owners]
    notes = {sender.student: _notes(problems.get(sender.student)) for sender in senders}
    return Matching(roster, seats, absent, notes)


class _Index:
    def __init__(self, roster: Roster) -> None:
        self.lms = roster.lms
        self.by_id = {seat.lms_id: seat for seat in roster.seats}
        self.by_team: dict[str, list[Seat]] = defaultdict(list)
        self.by_name: dict[str, list[Seat]] = defaultdict(list)
        for seat in roster.seats:
            if team := squeezed(seat.team):
                self.by_team[team].append(seat)
            for name in {_unordered(name) for name in (seat.name, *seat.aliases)} - {""}:
                self.by_name[name].append(seat)

    def find(self, sender: Sender) -> tuple[list[Seat], str]:
        """Their rows or, if there are none, why."""
        unknown = "Not on the roster"
        # A team's folder carries the group's id, which may equal some participant's.
        if members := self.by_team.get(squeezed(sender.name)):
            return members, ""
        if not sender.lms:
            named = self.by_name.get(_unordered(sender.name), [])
            if len(named) > 1:
                return [], f"{len(named)} students on the roster have this name"
            return named, unknown
        seat = self.by_id.get(sender.lms_id or "") if sender.lms == self.lms else None
        if seat is None or (seat.team and not _same_person(sender, seat)):
            return [], unknown
        return [seat], ""


def _unordered(name: str) -> str:
    return " ".join(sorted(words(name)))


def _same_person(sender: Sender, seat: Seat) -> bool:
    """Whether the names have a word in common, or one of them is hidden."""
    in_zip, on_roster = set(words(sender.name)), set(words(seat.name))
    return "participant" in in_zip | on_roster or not on_roster or bool(in_zip & on_roster)


def _absent(seat: Seat) -> Seat:
    if seat.submitted is None:
        return seat
    problem = (
        f"The roster shows a submission on {seat.submitted:%Y-%m-%d at %H:%M}, but the zip has "
        "no file from this student: download it again, or look for a draft or online text."
    )
    return replace(seat, notes=_notes(problem))


def _notes(problem: str | None) -> tuple[Note, ...]:
    return (Note(problem, for_student=False, attention=True),) if problem else ()


def _mismatch(roster: Roster, senders: Sequence[Sender], renamed: list[Sender]) -> CourseError:
    example, site = (renamed or senders)[0], roster.lms.capitalize()
    if renamed:
        cause = f"it gives other names to their ids, such as that of {example.name}"
    elif example.lms and example.lms != roster.lms:
        cause = f"it is from {site} and they are from {example.lms.capitalize()}"
    elif example.lms == "canvas" and not (example.lms_id or "").isdecimal():
        cause = (
            "they are anonymous; post the grades or turn off anonymous grading, and download again"
        )
    elif example.lms:
        cause = "it has none of their ids; download both from the same assignment"
    else:
        cause = f"it has none of their names (such as {example.name})"
    return CourseError(f"The roster {roster.table.name} does not match the submissions: {cause}.")
