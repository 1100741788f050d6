"""The working folders of children."""

import os
import shutil
import subprocess
from pathlib import Path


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


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if os.name == "posix" and folder.exists():  # these two cope with any mode and depth
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=False, capture_output=True)
            subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
