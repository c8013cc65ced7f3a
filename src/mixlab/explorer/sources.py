"""The data that the explorer shows: one or two columns of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from mixlab import fish, inputs
from mixlab.data import datasets
from mixlab.em import Mixture
from mixlab.errors import InputError
from mixlab.fitting.bins import Bins, Data
from mixlab.fitting.rows import Rows
from mixlab.fitting.values import Values
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture
from mixlab.plots import plane, shapes

Normals = Mixture | MultivariateMixture
MAX_VALUES = 1_000_000
MAX_EXACT = 150_000  # distinct values in one column; for more, a refit on all would keep the user waiting


@dataclass(frozen=True, eq=False)
class Source:
    name: str  # in the menu
    table: Mapping[str, Array]  # by the name on the axis
    columns: tuple[str, ...]  # the one or two that are shown
    counts: Array | None = None  # how often each row occurs
    edges: Array | None = None  # of the classes, if the rows stand for classes
    truth: Normals | None = None  # known only for simulated data
    groups: np.ndarray | None = None  # each row's real kind, such as its species
    note: str = ""
    upload: Any = None  # the file that it was read from, which has the other columns
    painted_on: Source | None = None  # the data before points were added or erased

    def __post_init__(self) -> None:
        if not 1 <= len(self.columns) <= 2 or len(set(self.columns)) < len(self.columns):
            raise InputError("The explorer shows one column, or two different ones.")
        for name in self.columns:
            if name not in self.table:
                raise InputError(f"There is no column {name!r:.60}. Choose from: {', '.join(self.table)}.")
            column = inputs.column(self.table[name], "x" if len(self.table) == 1 else name)
            if len(column) > MAX_VALUES:
                raise InputError(
                    f"The explorer's limit is {MAX_VALUES:,} values, not {len(column):,}. Pass a sample."
                )
            if column.min() == column.max():
                raise InputError(f"{name} has only one distinct value, so there is no spread to explore.")
        if self.in_plane and self.counts is not None:
            raise InputError("In the explorer, counts go with one column only.")

    @classmethod
    def of(cls, x: Any, name: str, labels: str | Sequence[str] = "", columns: Sequence[str] = ()) -> Source:
        """From a column, an array, a DataFrame, a dict of columns, or what a file's `select` gives."""
        if not _is_selection(x):
            table = shapes.columns_of(x, columns)
            source = cls(name, table, tuple(columns or list(table)[:2]), note=_left_out(x))
        else:
            values = x.values if x.edges is None else Bins.of(x.edges, x.counts).finite_edges[1:]
            table = dict(zip(x.names, values.reshape(len(values), -1).T, strict=True))
            source = cls(name, table, tuple(columns or x.names[:2]), x.counts, x.edges, note=_left_out(x))
        return source.labelled(labels) if labels else source

    def labelled(self, labels: str | Sequence[str]) -> Source:
        """With other names on the axes."""
        labels = (labels,) if isinstance(labels, str) else tuple(map(str, labels))
        if len(labels) != len(self.columns):
            raise InputError(f"label needs one name for each of the {len(self.columns)} columns shown.")
        renamed = dict(zip(self.columns, labels, strict=True))
        return replace(
            self, table={renamed.get(name, name): x for name, x in self.table.items()}, columns=labels
        )

    def showing(self, columns: Sequence[str]) -> Source:
        """Other columns of the same table."""
        if tuple(columns) == self.columns:
            return self
        return replace(self.painted_on or self, columns=tuple(columns), truth=None)

    def painted(self, x: Array) -> Source:
        """These points in place of its own, on the same axes."""
        origin = self.painted_on or self
        table = dict(zip(self.columns, x.T, strict=True))
        return Source(f"{origin.name}, painted", table, self.columns, painted_on=origin)

    @property
    def in_plane(self) -> bool:
        return len(self.columns) == 2

    @cached_property
    def x(self) -> Array:
        """The rows, (n,) or (n, 2)."""
        columns = np.array([self.table[name] for name in self.columns], float)
        return columns.T if self.in_plane else columns[0]

    @cached_property
    def n(self) -> int:
        return len(self.x) if self.counts is None else round(self.counts.sum())

    @cached_property
    def values(self) -> Values:
        """One column's distinct values. A class stands at its middle."""
        return self.bins.points if self.bins else Values.of(self.x, self.counts)

    @cached_property
    def bins(self) -> Bins | None:
        return None if self.edges is None or self.counts is None else Bins.of(self.edges, self.counts)

    @cached_property
    def data(self) -> Data:
        """What EM runs on."""
        if self.in_plane:
            return replace(Rows.of(self.x), columns=self.columns)
        return self.bins or (self.values.summary(4096) if self.approximate else self.values)

    @property
    def approximate(self) -> bool:
        """Whether EM runs on a summary."""
        return not self.in_plane and len(self.values.x) > MAX_EXACT

    @cached_property
    def drawn(self) -> np.ndarray:
        """Which rows are drawn in the plane."""
        return plane.sample(len(self.x))


def _is_selection(x: Any) -> bool:
    """Asked by name, since importing the reader would slow every first picture."""
    return type(x).__name__ == "Selection"


def _left_out(x: Any) -> str:
    """What the reader of a file skipped, if `x` came from one."""
    return " ".join(x.notes if _is_selection(x) else getattr(x, "attrs", {}).get("notes", ()))


WAITING, ERUPTION = "Waiting time (minutes)", "Eruption length (minutes)"
FLIPPER, BILL = "Flipper length (mm)", "Bill length (mm)"
# Each data set's file, the column of its real groups, and its columns with their names on an axis.
_REAL: dict[str, tuple[str, str, dict[str, str]]] = {
    "Old Faithful": ("faithful", "", {"waiting": WAITING, "eruptions": ERUPTION}),
    "Geyser": ("geyser", "", {"waiting": WAITING, "duration": ERUPTION}),
    "Galaxies": ("galaxies", "", {"velocity": "Velocity (km/s)"}),
    "Lake acidity": ("acidity", "", {"acidity": "Acidity index (log scale)"}),
    "Penguins": (
        "penguins",
        "species",
        {
            "flipper_length_mm": FLIPPER,
            "bill_length_mm": BILL,
            "bill_depth_mm": "Bill depth (mm)",
            "body_mass_g": "Body mass (g)",
        },
    ),
    "Iris": (
        "iris",
        "Species",
        {
            "Petal.Length": "Petal length (cm)",
            "Petal.Width": "Petal width (cm)",
            "Sepal.Length": "Sepal length (cm)",
            "Sepal.Width": "Sepal width (cm)",
        },
    ),
    "Crabs": (
        "crabs",
        "sp",
        {
            "FL": "Frontal lobe (mm)",
            "RW": "Rear width (mm)",
            "CL": "Carapace length (mm)",
            "CW": "Carapace width (mm)",
            "BD": "Body depth (mm)",
        },
    ),
}
_STREAK = [[9.0, 4.2], [4.2, 2.2]]
# The truth, how many values are drawn from it, and the seed.
_SIMULATED: dict[str, tuple[Normals, int, int]] = {
    "Simulated lake": (fish.LAKE, 400, 1),
    "Simulated pond": (fish.LAKE, 200, 70),
    "Simulated look-alikes": (Mixture([0.6, 0.4], [30, 37], [3.2, 3.2]), 400, 7),
    "Simulated streaks": (
        MultivariateMixture([0.5, 0.5], [[30, 11.6], [30, 8.4]], [_STREAK, _STREAK]),
        300,
        1,
    ),
}
MENU = (*_REAL, *_SIMULATED)


@cache
def bundled(name: str) -> Source:
    """One of `MENU`."""
    if name in _SIMULATED:
        truth, n, seed = _SIMULATED[name]
        x = truth.sample(n, seed)
        if x.ndim == 1:
            return Source(name, {"Length (cm)": x.round(1)}, ("Length (cm)",), truth=truth)
        table = dict(zip(["Length (cm)", "Depth (cm)"], x.round(2).T, strict=True))
        return Source(name, table, tuple(table), truth=truth)
    if name not in _REAL:
        raise InputError(f"There is no data set {name!r:.60}. Choose one of: {', '.join(MENU)}.")
    file, groups, labels = _REAL[name]
    columns = datasets.columns(file)
    table = {label: columns[column].astype(float) for column, label in labels.items()}
    return Source(name, table, (next(iter(table)),), groups=columns.get(groups))


def is_bundled(source: Source) -> bool:
    return source.name in MENU and source.table is bundled(source.name).table
