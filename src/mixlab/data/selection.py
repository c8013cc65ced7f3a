"""The numbers that were read from a file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mixlab.data.messages import quote
from mixlab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Selection:
    """Columns of a file as numpy arrays, without the rows in which one of them is empty."""

    names: tuple[str, ...]
    matrix: np.ndarray  # (n, d)
    rows: np.ndarray  # each value's row in the file
    skipped: int  # how many rows had an empty or NA cell
    notes: tuple[str, ...]  # what was left out, in sentences
    counts: np.ndarray | None = None  # how often each row occurs, in a frequency table
    edges: np.ndarray | None = None  # the n + 1 edges of the counts' bins, if the values are upper edges

    @property
    def values(self) -> np.ndarray:
        """Shape (n,) for one column, and (n, d) for several."""
        return self.matrix[:, 0] if len(self.names) == 1 else self.matrix

    def to_frame(self) -> pd.DataFrame:
        """The values by row, with `skipped` and `notes` in `.attrs`."""
        import pandas as pd

        frame = pd.DataFrame(self.matrix, pd.Index(self.rows, name="row"), self.names)
        frame.attrs = {"skipped": self.skipped, "notes": self.notes}
        return frame

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """As `to_frame`, but a Series if there is one column."""
        return self.to_frame()[self.names[0]] if len(self.names) == 1 else self.to_frame()

    def refuse(self, bad: np.ndarray, problem: str) -> None:
        """Name the first cell that is `bad`, if there is one."""
        if bad.any():
            i, j = np.argwhere(bad)[0]
            raise InputError(f"Row {self.rows[i]:,} of {quote(self.names[j])} {problem}.")
