"""What one submission may use. docs/security.md has the table; linlab.toml can change each."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    # Time is CPU time plus time asleep. Waiting for a busy machine is free.
    cell_seconds: float = 10  # one cell, or one batch of calls by a check
    submission_seconds: float = 60  # once spent, each further cell gets a tenth of cell_seconds
    memory_mb: float = 1024  # beyond Python and its libraries
    disk_mb: float = 100  # all that is written
    files: int = 1000  # files and folders made
    threads: int = 64
    output_kb: float = 100  # text kept from one cell
    notebook_output_mb: float = 10  # text and pictures kept from one notebook
    answer_mb: float = 16  # one reply to a check
