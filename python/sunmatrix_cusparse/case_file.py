"""Writes the kinetics program's case file, and reads its result file."""

from pathlib import Path
from typing import TextIO

import cantera as ct
import numpy as np

from .cells import Cells, replacing
from .mechanism_text import mechanism_lines

CASE_HEADER = "kinetics-case 1"
RESULT_HEADER = "kinetics-result 1"


def _write_cells(file: TextIO, cells: Cells) -> None:
    file.write(f"cells {len(cells)}\n")
    np.savetxt(file, cells.table, fmt="%.17g")


def write_case(path: Path, gas: ct.Solution, cells: Cells, time_step: float) -> None:
    lines = [CASE_HEADER, f"time-step {float(time_step)!r}", *mechanism_lines(gas)]
    with replacing(path) as file:
        file.writelines(f"{line}\n" for line in lines)
        _write_cells(file, cells)


def write_result(path: Path, cells: Cells) -> None:
    with replacing(path) as file:
        file.write(f"{RESULT_HEADER}\n")
        _write_cells(file, cells)


def read_result(path: Path) -> Cells:
    with path.open(encoding="ascii") as file:
        if file.readline().strip() != RESULT_HEADER:
            raise ValueError(f"{path} does not start with '{RESULT_HEADER}'")
        return Cells(np.loadtxt(file, skiprows=1, ndmin=2))
