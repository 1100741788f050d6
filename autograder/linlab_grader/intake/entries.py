"""The files of a folder or a zip, listed alike and read only on request."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)

_JUNK = re.compile(
    r"\..*|~\$.*|__macosx|__pycache__|thumbs\.db|desktop\.ini|venv|node_modules|.*:zone\.identifier",
    re.IGNORECASE,
)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


@dataclass(frozen=True)
class Entry:
    """A file, or an empty folder. Entries are small, and can be sent to another process."""

    parts: tuple[str, ...]  # an empty folder's last part is ""
    size: int = 0
    file: Path | None = None  # on disk: the file itself, or the zip that holds it
    members: tuple[int, ...] = ()  # its position in that zip, and in each zip within
    refusal: str = ""  # why it must not be read, as in "is a link"

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def at(self, *parts: str) -> "Entry":
        return replace(self, parts=parts)

    def read(self) -> bytes:
        assert self.file is not None
        if not self.members:
            return self.file.read_bytes()
        archive = _opened(os.getpid(), self.file, self.members[:-1])
        return read_member(archive, archive.filelist[self.members[-1]])


def is_junk(parts: tuple[str, ...]) -> bool:
    return any(_JUNK.fullmatch(part) for part in parts if part != "..")


def list_folder(folder: Path, parts: tuple[str, ...] = ()) -> Iterator[Entry]:
    """Links are never followed: one could lead to the solutions."""
    try:
        children = [child for child in sorted(folder.iterdir()) if not is_junk((child.name,))]
    except OSError as error:
        yield Entry((*parts, ""), refusal=f"cannot be opened ({error.strerror})")
        return
    if not children and parts:
        yield Entry((*parts, ""))
    for child in children:
        status, below = child.lstat(), (*parts, spelled(child.name))
        if stat.S_ISDIR(status.st_mode):
            yield from list_folder(child, below)
        elif stat.S_ISREG(status.st_mode):
            yield Entry(below, status.st_size, child)
        else:
            yield Entry(below, refusal="is a link or a device, not a file")


def list_zip(file: Path, members: tuple[int, ...] = ()) -> list[Entry]:
    """The entries of a zip on disk, or of the one at `members` within it."""
    return [
        replace(entry, file=file, members=members + entry.members)
        for entry in list_archive(_opened(os.getpid(), file, members))
    ]


def list_archive(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for position, member in enumerate(archive.filelist):
        path = _member_name(member).replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part not in ("", "."))
        if not parts or is_junk(parts):
            continue
        refusal = ""
        if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
            refusal = "has a path that leads out of its zip"
        elif stat.S_ISLNK(member.external_attr >> 16):
            refusal = "is a link or a device, not a file"
        elif member.flag_bits & _ENCRYPTED:
            refusal = "needs a password"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on their size.
            refusal = "is not compressed in the ordinary way (Deflate)"
        if path.endswith("/"):
            yield Entry((*parts, ""))
        else:
            yield Entry(parts, member.file_size, None, (position,), refusal)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the zip declares, which is what the limits were held to."""
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def close_archives() -> None:
    """Forget the zips that are open, since the files may change before they are next read."""
    _opened.cache_clear()


def spelled(name: str) -> str:
    """Accents composed, as everywhere but on macOS, and no undecodable bytes."""
    return unicodedata.normalize(
        "NFC", name.encode(errors="surrogateescape").decode(errors="replace")
    )


@lru_cache(maxsize=4)
def _opened(process: int, file: Path, members: tuple[int, ...]) -> zipfile.ZipFile:
    # By process: forked workers would otherwise share one position in the file.
    if not members:
        return zipfile.ZipFile(file)
    return zipfile.ZipFile(io.BytesIO(Entry((), file=file, members=members).read()))


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so; Windows writes its old code page.
        name = (raw := name.encode("cp437")).decode("cp850")
        with suppress(UnicodeDecodeError):
            name = raw.decode()
    return spelled(name)
