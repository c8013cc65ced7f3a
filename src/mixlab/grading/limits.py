"""What one submission may use."""

from dataclasses import dataclass

MAX_FILE_BYTES = 100_000_000  # of any one file that it writes


@dataclass(frozen=True)
class Limits:
    timeout: float = 60  # seconds
    memory: float = 2000  # MB
    output: float = 1  # MB of printed text kept
    confined: bool = True
