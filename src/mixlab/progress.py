"""A progress bar that appears only once work has turned out to be long."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 1.0  # seconds


def progress(items: Sequence[T], label: str) -> Iterator[T]:
    """Yield `items`. Quick work never creates a bar, which in a notebook would be a widget."""
    began = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - began > PATIENCE and not os.environ.get("TQDM_DISABLE"):
            from tqdm.auto import tqdm

            with tqdm(desc=label, initial=done, total=len(items), leave=False, disable=None) as bar:
                try:
                    for later in items[done:]:
                        yield later
                        bar.update()
                finally:
                    bar.total = bar.n  # work may end early, and a notebook keeps an unfinished bar, in red
            return
        yield item
