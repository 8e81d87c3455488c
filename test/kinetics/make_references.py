"""Writes the case files of the C tests, and Cantera's answers to them.

usage: make_references.py FOLDER

NAME.case is a case file, NAME.result its cells after the time step, and NAME.rates holds, for each
cell and unknown, the time derivative and the size of the terms that add up to it.
"""

import sys
from pathlib import Path

import cantera as ct
import numpy as np
from sunmatrix_cusparse.cells import Cells

from sunmatrix_cusparse import case_file, mechanism, reference

TIME_STEP = 1e-5
IGNITIONS = {
    "h2o2": ("h2o2.yaml", "", "H2", 96),
    "gri30": ("gri30.yaml", "", "CH4", 64),
    "dodecane": ("nDodecane_Reitz.yaml", "nDodecane_IG", "c12h26", 32),
}


def write_rates_and_result(stem, gas, cells):
    case_file.write_case(stem.with_suffix(".case"), gas, cells, TIME_STEP)
    case_file.write_result(stem.with_suffix(".result"), reference.advance(gas, cells, TIME_STEP))


def write_long_induction(stem, file, fuel, temperature):
    """The most sensitive cell there is: its one long step ends where it heats fastest."""
    gas = mechanism.load(file)
    gas.TP = temperature, 10 * ct.one_atm
    gas.set_equivalence_ratio(1, fuel, "O2:1,N2:3.76")
    cell = Cells(np.array([[gas.T, gas.density, *gas.Y]]))
    network = ct.ReactorNet([ct.IdealGasReactor(gas, clone=False)])
    network.rtol, network.atol = 1e-12, 1e-20
    history = []
    while gas.T < 2800:
        history.append((network.step(), gas.T))
    times, temperatures = np.transpose(history)
    time_step = times[np.argmax(np.diff(temperatures) / np.diff(times))]
    case_file.write_case(stem.with_suffix(".case"), gas, cell, time_step)
    result = reference.advance(gas, cell, time_step, rtol=1e-13, atol=1e-22)
    case_file.write_result(stem.with_suffix(".result"), result)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, (file, phase, fuel, count) in IGNITIONS.items():
        gas = mechanism.load(file, phase)
        write_rates_and_result(folder / name, gas, reference.ignition_cells(gas, fuel, count))
    write_long_induction(folder / "h2o2_long", "h2o2.yaml", "H2", 1100)
    write_long_induction(folder / "gri30_long", "gri30.yaml", "CH4", 1100)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
