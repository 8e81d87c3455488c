"""The command `advance`: one time step for a set of cells, with a sample checked by Cantera."""

import argparse
import os
from pathlib import Path

import cantera as ct
import numpy as np
from numpy.typing import NDArray

from . import case_file, mechanism, native, plot, program, reference, states_csv
from .cells import Cells, InputError, check_output_path
from .report import Status

DEFAULT_CELLS = 2048
EVEN_SAMPLE = 32
BURNING_SAMPLE = 4

Indices = NDArray[np.intp]


def _work_folder() -> Path:
    build = native.build_folder()
    return build / "demo" if build else Path("sunmatrix_cusparse_output")


def _output_path(options: argparse.Namespace, folder: Path) -> Path:
    output: Path = options.output or folder / "cells.csv"
    check_output_path(output, options.mechanism)
    if output.suffix.lower() == ".png":
        raise InputError(f"--output {output} would be replaced by the plot; name a .csv file")
    return output


def _initial_cells(options: argparse.Namespace, gas: ct.Solution) -> Cells:
    if options.states is None:
        fuel = options.fuel or reference.default_fuel(gas)
        print(f"States: spread over the ignition of {fuel} in air from 1400 K and 10 atm")
        return reference.ignition_cells(gas, fuel, options.cells or DEFAULT_CELLS)
    cells = states_csv.read_states(options.states, gas)
    count = options.cells or len(cells)
    change = f", {'repeated' if count > len(cells) else 'cut'} to {count}" * (count != len(cells))
    print(f"States: {len(cells)} from {options.states}{change}")
    return cells.select(np.arange(count) % len(cells))


def _advance(
    options: argparse.Namespace, gas: ct.Solution, cells: Cells, folder: Path
) -> list[case_file.Result]:
    """The result of the chosen integrator, and then CVODE's if the two are to be compared."""
    # Runs side by side each have their own case file; the latest one is kept.
    case = folder / f"{os.getpid()}.case"
    case_file.write_case(case, gas, cells, options.dt, options.constant, options.isothermal)
    try:
        integrators = [options.integrator, *["cvode"] * options.compare]
        return [program.advance(case, integrator, options) for integrator in integrators]
    finally:
        case.replace(folder / "last.case")


def _verdict(subject: str, ours: Cells, theirs: Cells) -> bool:
    deviation = reference.Deviation.between(ours, theirs)
    print(
        f"Check of {len(ours)} cells against {subject}: "
        f"{'passed' if deviation.acceptable else 'FAILED'}, with differences up to "
        f"{deviation.temperature:.2g} K (limit 0.5) and {deviation.mass_fraction:.2g} "
        "in mass fraction (limit 1e-4)"
    )
    return deviation.acceptable


def _choose_sample(gas: ct.Solution, after: Cells, advanced: Indices) -> Indices:
    """Evenly spaced cells, and those that end in mid-ignition, where errors are largest."""
    if len(advanced) == 0:
        return advanced
    even = np.linspace(0, len(advanced) - 1, EVEN_SAMPLE).round().astype(np.intp)
    rates = reference.heat_release_rates(gas, after.select(advanced))
    return advanced[np.union1d(even, np.argsort(rates)[-BURNING_SAMPLE:])]


def _ask_cantera(
    options: argparse.Namespace, gas: ct.Solution, before: Cells, sample: Indices
) -> tuple[Indices, Cells]:
    """Those cells of the sample that Cantera can advance, and its results for them."""
    checked, rows = [], []
    for cell in sample:
        one = before.select(np.array([cell]))
        try:
            kind = {"constant": options.constant, "isothermal": options.isothermal}
            rows.append(reference.advance(gas, one, options.dt, **kind).table[0])
            checked.append(cell)
        except ct.CanteraError as error:
            cause = mechanism.cantera_message(error).partition("\n")[0]
            print(f"Could not check cell {cell + 1}, because Cantera gave up on it: {cause}")
    if len(checked) < len(sample):
        print("The output is written all the same.")
    return np.array(checked, np.intp), Cells(np.reshape(rows, (-1, gas.n_species + 2)))


def run(options: argparse.Namespace) -> int:
    """Returns the exit status."""
    folder = _work_folder()
    folder.mkdir(parents=True, exist_ok=True)
    output = _output_path(options, folder)
    gas = mechanism.load(options.mechanism, options.phase)
    print(f"Mechanism: {options.mechanism}, phase {gas.name}")
    before = _initial_cells(options, gas)
    energy = "isothermal" if options.isothermal else "adiabatic"
    print(f"Reactors: {energy}, at constant {options.constant}")

    (after, status), *others = _advance(options, gas, before, folder)
    states_csv.write_states(output, gas, after, status if options.partial else None)
    print(f"Result: {output}")

    advanced = np.flatnonzero(status == Status.ADVANCED)
    sample, cantera = _ask_cantera(options, gas, before, _choose_sample(gas, after, advanced))
    verdicts = [_verdict("CVODE", after, other.cells) for other in others]
    if len(sample):
        verdicts.append(_verdict("Cantera", after.select(sample), cantera))
    picture = output.with_suffix(".png")
    title = f"{Path(options.mechanism).name}: {len(after):,} cells advanced by {options.dt:g} s"
    plot.draw(picture, title, gas.species_names, before, after, sample, cantera)
    print(f"Plot: {picture}", flush=True)
    if not all(verdicts):
        return 1
    return program.PARTIAL_RESULT if len(advanced) < len(after) else 0
