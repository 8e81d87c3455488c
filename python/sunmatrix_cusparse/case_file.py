"""Writes the files that the C code loads, and reads the kinetics program's result file."""

from pathlib import Path
from typing import NamedTuple, TextIO

import cantera as ct
import numpy as np
from numpy.typing import NDArray

from .cells import Cells, InputError, replacing
from .mechanism_text import check_supported, mechanism_lines

MECHANISM_HEADER = "kinetics-mechanism 2"
CASE_HEADER = "kinetics-case 2"
RESULT_HEADERS = ("kinetics-result 1", "kinetics-result 2")


class Result(NamedTuple):
    cells: Cells
    status: NDArray[np.intc]


def _text(header: str, gas: ct.Solution) -> str:
    check_supported(gas)
    return "".join(f"{line}\n" for line in (header, *mechanism_lines(gas)))


def mechanism_file_text(gas: ct.Solution) -> str:
    return _text(MECHANISM_HEADER, gas)


def write_mechanism(path: Path, gas: ct.Solution) -> None:
    with replacing(path) as file:
        file.write(mechanism_file_text(gas))


def _write_cells(file: TextIO, cells: Cells) -> None:
    file.write(f"cells {len(cells)}\n")
    np.savetxt(file, cells.table, fmt="%.17g")


def write_case(
    path: Path,
    gas: ct.Solution,
    cells: Cells,
    time_step: float,
    constant: str = "volume",
    isothermal: bool = False,
) -> None:
    with replacing(path) as file:
        file.write(_text(CASE_HEADER, gas))
        file.write(f"time-step {float(time_step)!r}\n")
        file.write(f"reactor {constant} {'isothermal' if isothermal else 'adiabatic'}\n")
        _write_cells(file, cells)
        file.write("end\n")


def write_result(path: Path, cells: Cells) -> None:
    """Version 1, which holds states alone and so suits a reference."""
    with replacing(path) as file:
        file.write(f"{RESULT_HEADERS[0]}\n")
        _write_cells(file, cells)


def read_result_with_status(path: Path) -> Result:
    with path.open(encoding="ascii") as file:
        header = file.readline().strip()
        if header not in RESULT_HEADERS:
            raise InputError(f"{path} is not a result file of version 1 or 2")
        table = np.loadtxt(file, skiprows=1, ndmin=2)
    if header == RESULT_HEADERS[0]:  # which is written only if all cells were advanced
        return Result(Cells(table), np.zeros(len(table), np.intc))
    return Result(Cells(table[:, :-3]), table[:, -3].astype(np.intc))  # then two counts of cost


def read_result(path: Path) -> Cells:
    return read_result_with_status(path).cells
