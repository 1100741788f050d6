"""The working folders of children."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linlab_grader.sandbox import progress


@dataclass(frozen=True)
class Layout:
    """What a child's folder holds besides the notebook's files, by paths relative to it."""

    working: Path = Path()  # where the notebook runs
    links: tuple[tuple[Path, Path], ...] = ()  # each link, and the folder that it leads to


def layout(place: Path, readable: Sequence[Path]) -> Layout:
    """Folders in which the relative paths from `place` to the `readable` ones still work.

    So do those that are one level shorter: `place` is three deep in a course, a release only two.
    """
    reachable = [path for path in readable if path.anchor == place.anchor]
    outermost = sorted({p for p in reachable if not set(p.parents).intersection(reachable)})
    if not outermost:
        return Layout()
    course = place.parents[2]
    top = Path(os.path.commonpath([course, *outermost]))
    links = [(path.relative_to(top), path) for path in outermost]
    step = place.parents[1].relative_to(top)
    links += [(step / p.relative_to(course), p) for p in outermost if p.is_relative_to(course)]
    working = place.relative_to(top)
    return Layout(working, tuple(link for link in links if not working.is_relative_to(link[0])))


def usage(folder: Path, most_entries: int) -> tuple[int, int]:
    """How many entries and bytes `folder` holds. Counting stops past `most_entries`."""
    entries = size = 0
    pending = [str(folder)]
    while pending and entries <= most_entries:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError:
            return most_entries + 1, size  # made unreadable, or too deep to name
    return entries, size


def remove_working(folder: Path) -> None:
    """A working folder, and the file that goes with it."""
    remove(folder)
    with suppress(OSError):
        progress.file_of(folder).unlink()


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if os.name == "posix" and folder.exists():  # these two cope with any mode and depth
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=False, capture_output=True)
            subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
