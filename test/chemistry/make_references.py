"""Writes the case files of the C tests, and Cantera's answers to them.

usage: make_references.py FOLDER

NAME.case is a case file, and NAME.rates holds, for each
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
RATES_ONLY = {
    "ammonia": "example_data/ammonia-CO-H2-Alzueta-2023.yaml",
    "hexane": "example_data/n-hexane-NUIG-2015.yaml",
}


def random_cells(gas, count):
    """From 200 to 3000 K and from 0.02 to 80 atm; every third cell lacks half the species."""
    random = np.random.default_rng(1)
    rows = []
    pressures = random.permutation(np.geomspace(0.02, 80, count)) * ct.one_atm
    for cell, temperature in enumerate(np.geomspace(200, 3000, count)):
        amounts = 10 ** random.uniform(-2, 0, gas.n_species)
        if cell % 3 == 2:
            amounts[random.permutation(gas.n_species)[::2]] = 0
        gas.TPY = temperature, pressures[cell], amounts
        rows.append([gas.T, gas.density, *gas.Y])
    return Cells(np.array(rows))


def write_rates(stem, gas, cells):
    changes = gas.product_stoich_coeffs + gas.reactant_stoich_coeffs
    pairs = []
    for row in cells.table:
        gas.TDY = row[0], row[1], row[2:]
        net = gas.net_production_rates
        gross = changes @ (abs(gas.forward_rates_of_progress) + abs(gas.reverse_rates_of_progress))
        to_mass = gas.molecular_weights / gas.density
        to_heating = -gas.partial_molar_int_energies / (gas.density * gas.cv_mass)
        pairs += zip(net * to_mass, gross * to_mass, strict=True)
        pairs.append((net @ to_heating, gross @ abs(to_heating)))
    case_file.write_case(stem.with_suffix(".case"), gas, cells, TIME_STEP)
    np.savetxt(stem.with_suffix(".rates"), pairs, fmt="%.17g")


def with_reactions(gas, reactions):
    for reaction in reactions:
        reaction.duplicate = reaction.duplicate and len(reactions) > 1
    species = gas.species()
    return ct.Solution(thermo="ideal-gas", kinetics="gas", species=species, reactions=reactions)


def write_sparse_jacobian(stem):
    """d(dY/dt)/dY for GRI-Mech less its named third bodies, with collider concentrations fixed."""
    gas = mechanism.load("gri30.yaml")
    kept = [r for r in gas.reactions() if r.third_body is None or r.third_body.name == "M"]
    gas = with_reactions(gas, kept)
    cell = random_cells(gas, 7).select([6])
    gas.TDY = cell.temperature[0], cell.density[0], cell.mass_fractions[0]
    gas.derivative_settings = {"skip-third-bodies": True, "skip-falloff": True}
    weights = gas.molecular_weights
    case_file.write_case(stem.with_suffix(".case"), gas, cell, TIME_STEP)
    by_mass = gas.net_production_rates_ddCi * np.outer(weights, 1 / weights)
    np.savetxt(stem.with_suffix(".jacobian"), by_mass, fmt="%.17g")


def write_rate_types(folder):
    gas = mechanism.load(str(Path(__file__).with_name("data") / "rate_types.yaml"))
    cells = random_cells(gas, 13)
    write_rates(folder / "rate_types", gas, cells)
    for number, reaction in enumerate(gas.reactions(), start=1):
        write_rates(folder / f"reaction_{number}", with_reactions(gas, [reaction]), cells)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, (file, phase, fuel, count) in IGNITIONS.items():
        gas = mechanism.load(file, phase)
        write_rates(folder / name, gas, reference.ignition_cells(gas, fuel, count))
        write_rates(folder / f"{name}_random", gas, random_cells(gas, 7))
    for name, file in RATES_ONLY.items():
        gas = mechanism.load(file)
        write_rates(folder / name, gas, random_cells(gas, 5))
    write_rate_types(folder)
    write_sparse_jacobian(folder / "open_third_bodies")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
