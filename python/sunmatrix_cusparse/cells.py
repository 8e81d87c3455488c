"""The states of a set of cells, and what all parts of the package share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


class InputError(ValueError):
    """Something that the user can put right; the message says what."""


@dataclass(frozen=True)
class Cells:
    """One row per cell: temperature in K, density in kg/m³, then the mass fractions."""

    table: Reals

    def __len__(self) -> int:
        return len(self.table)

    @property
    def temperature(self) -> Reals:
        return self.table[:, 0]

    @property
    def density(self) -> Reals:
        return self.table[:, 1]

    @property
    def mass_fractions(self) -> Reals:
        return self.table[:, 2:]

    def select(self, indices: NDArray[np.intp]) -> "Cells":
        return Cells(self.table[indices])


def check_output_path(path: Path, mechanism: str) -> None:
    """Refuses, before any work is done, what `replacing` could not or should not replace."""
    if (path.exists() and not path.is_file()) or not path.parent.is_dir():
        raise InputError(f"the output {path} is not a file name in an existing folder")
    if path.exists() and Path(mechanism).exists() and path.samefile(mechanism):
        raise InputError(f"the output {path} would replace the mechanism")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only once it is complete."""
    path = path.resolve()
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
