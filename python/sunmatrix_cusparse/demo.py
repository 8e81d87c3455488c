"""Advances a batch of reacting cells by one time step, and checks a sample against Cantera."""

import argparse
import math
import os
import subprocess
import sys
from pathlib import Path

import cantera as ct
import numpy as np
from numpy.typing import NDArray

from . import case_file, mechanism, plot, reference, states_csv
from .cells import Cells, InputError

DEFAULT_CELLS = 2048
EVEN_SAMPLE = 32
BURNING_SAMPLE = 4


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above zero")


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--mechanism", metavar="FILE", default="gri30.yaml", help="Cantera YAML (gri30.yaml)")
    add("--phase", metavar="NAME", default="", help="an ideal-gas phase (the file's first)")
    add("--fuel", metavar="X", help="a species, or a blend like CH4:9,H2:1 (CH4, or else H2)")
    add("--states", metavar="IN.csv", type=Path, help="the cells (spread over an ignition)")
    add("--cells", metavar="N", type=_count, help=f"how many ({DEFAULT_CELLS}, or all of --states)")
    add("--dt", metavar="SECONDS", type=_seconds, default=1e-5, help="the time step (1e-5)")
    add("--backend", choices=["auto", "cuda", "host"], default="auto", help="(a GPU if found)")
    add("--output", metavar="OUT.csv", type=Path, help="the result (build/demo/cells.csv)")
    add("--ranks", metavar="N", type=_count, help="run this many processes under mpirun")
    return parser.parse_args(arguments)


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


def _launcher(programs: Path, ranks: int | None) -> tuple[list[str], dict[str, str]]:
    """The command up to the program's arguments, and its environment."""
    environment = dict(os.environ)
    if ranks is None:
        return [str(programs / "kinetics")], environment
    if not (programs / "kinetics_mpi").exists():
        raise InputError("--ranks needs MPI, which the build did not find")
    cores = len(os.sched_getaffinity(0))
    environment.setdefault("OMP_NUM_THREADS", str(max(1, cores // ranks)))
    command = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none"]
    if os.geteuid() == 0:  # as is usual in a container
        command.append("--allow-run-as-root")
    return [*command, str(programs / "kinetics_mpi")], environment


def _advance(options: argparse.Namespace, programs: Path, case: Path) -> Cells:
    command, environment = _launcher(programs, options.ranks)
    result = case.with_suffix(f".{os.getpid()}.result")
    command += [str(case), str(result), "--backend", options.backend]
    sys.stdout.flush()
    try:
        if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode != 0:
            raise InputError("the kinetics program failed, so no output was written")
        return case_file.read_result(result)
    finally:
        result.unlink(missing_ok=True)


def _choose_sample(gas: ct.Solution, after: Cells) -> NDArray[np.intp]:
    """Evenly spaced cells, and those that end in mid-ignition, where errors are largest."""
    even = np.linspace(0, len(after) - 1, EVEN_SAMPLE).round().astype(np.intp)
    burning = np.argsort(reference.heat_release_rates(gas, after))[-BURNING_SAMPLE:]
    return np.union1d(even, burning)


def _output_path(options: argparse.Namespace, folder: Path) -> Path:
    output: Path = options.output or folder / "cells.csv"
    if (output.exists() and not output.is_file()) or not output.parent.is_dir():
        raise InputError(f"--output {output} is not a file name in an existing folder")
    if output.suffix.lower() == ".png":
        raise InputError(f"--output {output} would be replaced by the plot; name a .csv file")
    return output


def run(options: argparse.Namespace, programs: Path, folder: Path) -> bool:
    """Works in `folder`, and tells whether the sample agrees with Cantera."""
    folder.mkdir(parents=True, exist_ok=True)
    output = _output_path(options, folder)
    gas = mechanism.load(options.mechanism, options.phase)
    print(f"Mechanism: {options.mechanism}, phase {gas.name}")
    before = _initial_cells(options, gas)

    # Runs side by side each have their own case file; the latest one is kept.
    case = folder / f"{os.getpid()}.case"
    case_file.write_case(case, gas, before, options.dt)
    try:
        after = _advance(options, programs, case)
    finally:
        case.replace(folder / "last.case")
    states_csv.write_states(output, gas, after)

    sample = _choose_sample(gas, after)
    cantera = reference.advance(gas, before.select(sample), options.dt)
    deviation = reference.Deviation.between(after.select(sample), cantera)
    print(
        f"Check of {len(sample)} cells against Cantera: "
        f"{'passed' if deviation.acceptable else 'FAILED'}, with differences up to "
        f"{deviation.temperature:.2g} K (limit 0.5) and {deviation.mass_fraction:.2g} "
        "in mass fraction (limit 1e-4)"
    )
    picture = output.with_suffix(".png")
    title = f"{Path(options.mechanism).name}: {len(after):,} cells advanced by {options.dt:g} s"
    plot.draw(picture, title, gas.species_names, before, after, sample, cantera)
    print(f"Result: {output}\nPlot: {picture}")
    return deviation.acceptable


def main(arguments: list[str], programs: Path, folder: Path) -> int:
    options = parse_arguments(arguments)
    try:
        return 0 if run(options, programs, folder) else 1
    except (InputError, OSError, MemoryError) as error:
        print(f"demo: {error}", file=sys.stderr)
    except ct.CanteraError as error:
        print(f"demo: Cantera failed:\n{mechanism.cantera_message(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
