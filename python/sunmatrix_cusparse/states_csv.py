"""Reads and writes cell states as the CSV of Cantera's SolutionArray.

Cantera's own reader needs exact headers and names no row when it fails, and its writer rounds to
nine digits, so both directions use Python's csv module.
"""

import csv
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cantera as ct
import numpy as np
from numpy.typing import NDArray

from .cells import Cells, InputError, Reals, replacing
from .mechanism import find_species

QUANTITIES = {"T": ("T", "temperature"), "D": ("D", "density"), "P": ("P", "pressure")}
SUM_TOLERANCE = 1e-2  # rounded fractions are normalised; more than this is a mistake
UNDERSHOOT = 1e-2  # transport leaves fractions below zero; down to this they count as zero

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """What the header says about the columns."""

    names: list[str]
    quantities: dict[str, int]  # T, D or P -> column
    fractions: dict[int, int]  # species -> column
    by_mole: bool


def _find_quantities(names: list[str]) -> dict[str, int]:
    """Exact names win, so that a time column `t` beside `T` stays a time."""
    found = {}
    for quantity, spellings in QUANTITIES.items():
        folded = [spelling.casefold() for spelling in spellings]
        columns = [i for i, name in enumerate(names) if name in spellings]
        columns = columns or [i for i, name in enumerate(names) if name.casefold() in folded]
        if len(columns) > 1:
            raise InputError(f"columns {columns[0] + 1} and {columns[1] + 1} both give {quantity}")
        if columns:
            found[quantity] = columns[0]
    return found


def _find_fractions(names: list[str], species: list[str]) -> tuple[dict[int, int], bool]:
    columns: dict[int, int] = {}
    basis = ""
    for i, name in enumerate(names):
        if name[:2].upper() not in ("X_", "Y_"):
            continue
        where = f"column {i + 1} ({name})"
        if basis and name[0].upper() != basis:
            raise InputError(f"{where}: mass (Y_) and mole (X_) fractions are mixed; keep one kind")
        basis = name[0].upper()
        k = find_species(species, name[2:])
        if k is None:
            raise InputError(f"{where}: the mechanism has no species '{name[2:]}'")
        if columns.setdefault(k, i) != i:
            raise InputError(f"{where}: column {columns[k] + 1} already gives {species[k]}")
    if not columns:
        raise InputError("no column gives a fraction, as Y_<species> or X_<species>")
    return columns, basis == "X"


def _read_layout(names: list[str], species: list[str]) -> Layout:
    quantities = _find_quantities(names)
    if "D" not in quantities and "P" not in quantities:
        raise InputError("no column gives the density (D or density) or the pressure (P)")
    fractions, by_mole = _find_fractions(names, species)
    used = {*quantities.values(), *fractions.values()}
    ignored = [(i, name) for i, name in enumerate(names) if name and i not in used]
    for i, name in ignored:
        if name in species:
            raise InputError(f"column {i + 1} ({name}): name it Y_{name} or X_{name}")
    if ignored:
        print("Ignored columns:", ", ".join(name for _, name in ignored), file=sys.stderr)
    return Layout(names, quantities, fractions, by_mole)


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Rows that are neither blank nor comments, with their line numbers."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        fields = [field.strip() for field in row]
        # A row of data can start with a spreadsheet's error value, such as #N/A.
        if any(fields[1:]) or (any(fields) and not fields[0].startswith("#")):
            yield reader.line_num, fields


def _find_header(lines: list[str]) -> tuple[str, Row, Iterator[Row]]:
    """The delimiter, the first row that has a temperature column, and the rows after it."""
    spellings = {spelling.casefold() for spelling in QUANTITIES["T"]}
    for delimiter in ",;\t":
        rows = _rows(lines, delimiter)
        for number, fields in rows:
            if sum(map(bool, fields)) > 1 and any(f.casefold() in spellings for f in fields):
                return delimiter, (number, fields), rows
    raise InputError("no header row has a column T, between commas, semicolons or tabs")


class _RowReader:
    """Turns rows into states. Decimal commas are understood between semicolons."""

    def __init__(self, gas: ct.Solution, layout: Layout, delimiter: str) -> None:
        self.layout = layout
        self.weights: Reals = gas.molecular_weights
        self.allows_comma = delimiter == ";"
        self.decimal_mark = ""

    def _fail(self, column: int, problem: str) -> InputError:
        return InputError(f"column {column + 1} ({self.layout.names[column]}): {problem}")

    def _number(self, fields: list[str], column: int) -> float:
        text = fields[column]
        if self.allows_comma:
            for mark in (mark for mark in ".," if mark in text):
                self.decimal_mark = self.decimal_mark or mark
                if mark != self.decimal_mark:
                    raise self._fail(
                        column,
                        f"'{text}' has a '{mark}', but the file's decimal mark is "
                        f"'{self.decimal_mark}'; save it without thousands separators",
                    )
        try:
            value = float(text.replace(",", ".") if self.allows_comma else text)
        except ValueError:
            raise self._fail(column, f"'{text}' is not a number" if text else "empty") from None
        if not math.isfinite(value):
            raise self._fail(column, f"'{text}' is not a finite number")
        return value

    def _positive(self, fields: list[str], column: int) -> float:
        value = self._number(fields, column)
        if value <= 0:
            raise self._fail(column, f"{fields[column]} is not above zero")
        return value

    def _mass_fractions(self, fields: list[str]) -> Reals:
        fractions = np.zeros(len(self.weights))
        for k, column in self.layout.fractions.items():
            value = self._number(fields, column)
            if value < -UNDERSHOOT:
                raise self._fail(column, f"the fraction {fields[column]} is below -0.01")
            fractions[k] = value
        if abs(fractions.sum() - 1) > SUM_TOLERANCE:
            raise InputError(f"all fractions: they add up to {fractions.sum():.6g}, not to 1")
        fractions = np.maximum(fractions, 0)
        if self.layout.by_mole:
            fractions *= self.weights
        return fractions / fractions.sum()

    def state(self, fields: list[str]) -> Reals:
        expected = len(self.layout.names)
        if any(fields[expected:]) or any(self.layout.names[len(fields) :]):
            raise InputError(f"all columns: {len(fields)} fields, but the header has {expected}")
        columns = self.layout.quantities
        given = {quantity: self._positive(fields, column) for quantity, column in columns.items()}
        fractions = self._mass_fractions(fields)
        pressure_per_density = ct.gas_constant * given["T"] * (fractions / self.weights).sum()
        density = given["D"] if "D" in given else given["P"] / pressure_per_density
        pressure = density * pressure_per_density
        if "P" in given and not math.isclose(given["P"], pressure, rel_tol=SUM_TOLERANCE):
            raise self._fail(columns["P"], f"the density implies {pressure:.6g} Pa; keep one")
        return np.concatenate(([given["T"], density], fractions))


def _parse(lines: list[str], gas: ct.Solution) -> Cells:
    delimiter, (number, names), rows = _find_header(lines)
    states = []
    try:
        reader = _RowReader(gas, _read_layout(names, gas.species_names), delimiter)
        for row in rows:
            number, fields = row
            states.append(reader.state(fields))
    except InputError as error:
        raise InputError(f"row {number}, {error}") from None
    if not states:
        raise InputError("there are no states below the header")
    return Cells(np.array(states))


def read_states(path: Path, gas: ct.Solution) -> Cells:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _parse(file.readlines(), gas)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def write_states(
    path: Path, gas: ct.Solution, cells: Cells, status: NDArray[np.intc] | None = None
) -> None:
    """Names are quoted as needed, and their prefix keeps them from being taken for formulas."""
    header = ["T", "D", *(f"Y_{name}" for name in gas.species_names)]
    table = cells.table
    if status is not None:
        header, table = [*header, "status"], np.column_stack([table, status])
    # A spreadsheet may also split at semicolons or tabs, which would strip the prefix.
    splits = any(mark in name for name in header for mark in ";\t")
    with replacing(path) as file:
        csv.writer(
            file, lineterminator="\n", quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL
        ).writerow(header)
        np.savetxt(file, table, fmt="%.17g", delimiter=",")
