"""A sheet: all that one person wrote for an assignment, by answer, with its features."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linlab_grader import cells
from linlab_grader.assignment import Assignment, Item
from linlab_grader.cells import Cell, Notebook
from linlab_grader.results.model import Text
from linlab_grader.similarity.features import Channel, Feature, code_features, prose_features

MODULES = "Python files beside the notebook"
_DELIMITER = re.compile(r"^.*\b(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
_MOST_CHARACTERS = 20_000  # compared of one answer


@dataclass(frozen=True, eq=False)
class Sheet:
    texts: Mapping[str, list[Text]]  # by answer
    # Sorted, each once. The upper 32 bits number the answer and the channel; the rest are a hash.
    features: np.ndarray

    def to_stored(self) -> tuple[str, bytes]:
        return json.dumps(self.texts), self.features.astype("<i8").tobytes()

    @classmethod
    def from_stored(cls, texts: str, features: bytes) -> "Sheet":
        read = {answer: [Text(*t) for t in own] for answer, own in json.loads(texts).items()}
        return cls(read, np.frombuffer(features, "<i8"))


@dataclass(frozen=True)
class SheetReader:
    assignment: Assignment

    @cached_property
    def answers(self) -> list[str]:
        """Their names, in the order by which features number them."""
        names = [
            self._name(notebook, cells.grade_id(cell))
            for notebook, master in self.assignment.masters.items()
            for cell in filter(self._takes_answer, master["cells"])
        ]
        return [*names, MODULES]

    def name(self, item: Item) -> str:
        """Of the answer that the item judges, or the last of them."""
        return self._name(item.notebook, item.answers[-1] if item.answers else item.cell)

    def read(self, notebooks: Mapping[str, Notebook], modules: Iterable[str] = ()) -> Sheet:
        """`notebooks` are repaired ones, by name. `modules` are the texts of files beside them."""
        texts: dict[str, list[Text]] = defaultdict(list)
        for name, notebook in notebooks.items():
            for answer, cell in self._written(name, notebook):
                texts[answer].append(Text(cell["source"], cell["cell_type"] == "code"))
        for module in modules:
            texts[MODULES].append(Text(module, is_code=True))
        kept = {answer: list(_shortened(own)) for answer, own in texts.items()}
        places = {answer: self.answers.index(answer) * len(Channel) for answer in kept}
        features = {
            (places[answer] + channel) << 32 | _hash(run)
            for answer, own in kept.items()
            for text in own
            for channel, run in _features(text)
        }
        return Sheet(kept, np.array(sorted(features), dtype=np.int64))

    def model(self) -> Sheet:
        """The instructor's solutions, and the marking guides that stand for essays."""
        assignment, notebooks = self.assignment, {}
        for name, master in assignment.masters.items():
            solved = (cell["source"] for cell in assignment.sources[name]["cells"])
            made = [
                cell | {"source": _DELIMITER.sub("", source)}
                for cell, source in zip(master["cells"], solved, strict=True)
            ]
            notebooks[name] = {"cells": made}
        return self.read(notebooks)

    def given(self) -> list[Text]:
        """What every student was handed: the notebooks, the files to edit, and the lessons."""
        assignment = self.assignment
        notebooks = [*assignment.blanks.values(), *self._lessons()]
        texts = [
            Text("".join(cell["source"]), cell["cell_type"] == "code")
            for notebook in notebooks
            for cell in notebook["cells"]
        ]
        modules = (assignment.files[name] for name in assignment.editable if name.endswith(".py"))
        return texts + [Text(path.read_text("utf-8", "replace"), True) for path in sorted(modules)]

    def _lessons(self) -> Iterator[Notebook]:
        checks, folder = self.assignment.checks, self.assignment.course.root / "course"
        # A paper draws on several lessons, and so names none.
        paths = [folder / f"{checks.lesson}.ipynb"] if checks and checks.lesson else None
        for path in paths or sorted(folder.glob("*.ipynb")):
            try:
                yield {"cells": list(json.loads(path.read_bytes())["cells"])}
            except (OSError, ValueError, KeyError, TypeError):
                continue  # a lesson that is gone or damaged must not stop grading

    @cached_property
    def _given_texts(self) -> dict[str, dict[str, str]]:
        """By notebook, and by the master's ids."""
        texts = {}
        for name, master in self.assignment.masters.items():
            pairs = zip(master["cells"], self.assignment.blanks[name]["cells"], strict=True)
            texts[name] = {cell["id"]: blank["source"].strip() for cell, blank in pairs}
        return texts

    def _written(self, name: str, notebook: Notebook) -> Iterator[tuple[str, Cell]]:
        """An added cell goes with the answer just above it, or else with the next one."""
        given = self._given_texts[name]
        answer, follows_answer = None, False
        waiting: list[Cell] = []
        for cell in notebook["cells"]:
            is_added = cell.get("id") not in given and not cells.grade_id(cell)
            is_own = cell["source"].strip() not in ("", given.get(cell.get("id")))
            if takes_answer := self._takes_answer(cell):
                answer = self._name(name, cells.grade_id(cell))
            if not is_added:
                follows_answer = takes_answer
            if is_own and (is_added or (follows_answer and cells.is_answer(cell))):
                waiting.append(cell)
            if follows_answer and answer in self.answers:
                yield from ((answer, each) for each in waiting)
                waiting = []
        if answer in self.answers:
            yield from ((answer, each) for each in waiting)

    def _takes_answer(self, cell: Cell) -> bool:
        is_asked = cells.is_answer(cell) or cells.is_task(cell)
        return is_asked and not self.assignment.is_id_cell(cell)

    def _name(self, notebook: str, id: str | None) -> str:
        return str(id) if len(self.assignment.masters) == 1 else f"{notebook}.{id}"


def features_of(texts: Iterable[Text]) -> Sheet:
    """A sheet with the features of these texts, which belong to no answer."""
    hashes = {_hash(run) for text in texts for _, run in _features(text)}
    return Sheet({}, np.array(sorted(hashes), dtype=np.int64))


def _features(text: Text) -> Iterator[Feature]:
    return (code_features if text.is_code else prose_features)(text.source)


def _hash(run: str) -> int:
    return zlib.crc32(run.encode(errors="replace"))


def _shortened(texts: list[Text]) -> Iterator[Text]:
    left = _MOST_CHARACTERS
    for text in texts:
        if left > 0:
            yield text._replace(source=text.source[:left])
        left -= len(text.source)
