"""Where a course keeps its things. The layout is nbgrader's, plus results/."""

import difflib
from dataclasses import dataclass
from pathlib import Path


class CourseError(Exception):
    """Nothing could be done. The message is one sentence; the exit status is 2."""


def visible_files(folder: Path) -> dict[str, Path]:
    """The files under `folder`, hidden ones and caches aside, by relative path with slashes."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts)
    }


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course that holds `start`, by default the current folder."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if cls(folder).assignment_names():
                return cls(folder)
        raise CourseError(
            f"{start} is not in a course: there is no source/ folder with an assignment in it "
            "(`linlab init DIR` lays a course down)."
        )

    @property
    def source(self) -> Path:
        return self.root / "source"

    @property
    def release(self) -> Path:
        return self.root / "release"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    def submitted(self, student: str, assignment: str) -> Path:
        return self.root / "submitted" / student / assignment

    def autograded(self, student: str, assignment: str) -> Path:
        return self.root / "autograded" / student / assignment

    def results(self, assignment: str) -> Path:
        return self.root / "results" / assignment

    def assignment_names(self) -> list[str]:
        return sorted({path.parent.name for path in self.source.glob("[!.]*/*.ipynb")})

    def assignment_folder(self, name: str) -> Path:
        """The folder of the assignment `name`, which may be written as `source/NAME/`."""
        names, name = self.assignment_names(), Path(name).name
        if name in names:
            return self.source / name
        near = [known for known in names if name and name.casefold() in known.casefold()]
        near = near or difflib.get_close_matches(name, names, n=1)
        advice = f"did you mean {near[0]}?" if len(near) == 1 else f"it has {', '.join(names)}."
        raise CourseError(f"The course has no assignment named {name!r}: {advice}")
