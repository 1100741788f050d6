"""How much one student may hand in. linlab.toml can change each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class IntakeLimits:
    file_mb: float = 25  # one file, unzipped
    upload_mb: float = 100  # all of a student's files, unzipped
    upload_files: int = 2000
    zip_depth: int = 3  # zips within zips
    notebook_cells: int = 2000
