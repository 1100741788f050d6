"""Each student's own simulated data, from the `data.py` and seed of an assignment and their id."""

import hashlib
import runpy
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

MAX_DRAWS = 200
SEED_FILE = "linlab-seed.txt"  # makes the data of an assignment differ between courses


class Data:
    """What `generate` returned, as attributes. Hashed by identity, so a fit can be cached on it."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        vars(self).update(items)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the data has no {name!r}, only {', '.join(vars(self))}")

    def __repr__(self) -> str:
        return f"<your simulated data: {', '.join(vars(self))}>"


Features = Mapping[str, Callable[[Data], bool]]


def normalise_id(value: object) -> str:
    """One spelling of a student's id; empty if they have not given one."""
    if not isinstance(value, str | int):
        return ""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    return text if text.strip(".") else ""


def seeded(*words: str) -> np.random.RandomState:
    """NumPy promises that `RandomState`, unlike `Generator`, never changes its streams."""
    return np.random.RandomState(seed_from(*words))


def seed_from(*words: str) -> np.ndarray:
    digest = hashlib.sha256("\0".join(words).encode(errors="replace")).digest()
    return np.frombuffer(digest, dtype="<u4")


def read_module(path: Path) -> dict[str, Any]:
    """The globals of an assignment's Python file, read again only when it has changed."""
    return _run(path.resolve(), path.read_bytes())


@lru_cache(maxsize=64)
def _run(path: Path, _content: bytes) -> dict[str, Any]:
    # Not imported: every assignment has a `data` and a `checks`, and none wants a __pycache__.
    with chdir(path.parent):
        return runpy.run_path(str(path))


def draw(folder: Path, rng: np.random.RandomState) -> Data:
    """One draw of the folder's data.py, which finds the files beside it as the notebook does."""
    return _drawn(folder, read_module(folder / "data.py"), rng)


def _drawn(folder: Path, module: Mapping[str, Any], rng: np.random.RandomState) -> Data:
    with chdir(folder):
        return Data(module["generate"](rng))


def _course_seed(folder: Path) -> list[str]:
    """The words of the folder's seed file. A course without a key has none."""
    if (folder / SEED_FILE).exists():
        return (folder / SEED_FILE).read_text("utf-8-sig").split()
    if read_module(folder / "data.py").get("NEEDS_SEED"):
        raise FileNotFoundError(
            f"There is no {SEED_FILE} in {folder}, and your data depends on it. "
            "Keep all the files of the folder together."
        )
    return []


def student_data(folder: Path, student: object) -> Data:
    """Draw from `generate` until the data has every one of the `FEATURES` beside it."""
    path = folder / "data.py"
    if not path.exists():
        return Data({})
    module = read_module(path)
    features: Features = module.get("FEATURES", {})
    rng = seeded(*_course_seed(folder), normalise_id(student))
    for _ in range(MAX_DRAWS):
        data = _drawn(folder, module, rng)
        lacking = next((name for name, holds in features.items() if not holds(data)), None)
        if lacking is None:
            return data
    raise ValueError(f"{path}: no suitable data in {MAX_DRAWS} draws; the last lacked {lacking!r}")
