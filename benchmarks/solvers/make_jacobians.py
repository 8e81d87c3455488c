#!/usr/bin/env python3
"""Write Jacobians of adiabatic constant-volume reactors, sampled along an ignition.

The state is (molar concentrations in kmol/m^3, temperature in K). The output is one
block-diagonal Matrix Market file for scripts/bench; every block lists the same entries,
zeros included.
"""

import argparse

import cantera as ct
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Reals = NDArray[np.float64]


def pattern(gas: ct.Solution, colliders: bool) -> NDArray[np.bool_]:
    """Structural nonzeros; the temperature row and column are full."""
    reactants, products = gas.reactant_stoich_coeffs, gas.product_stoich_coeffs
    depends = np.zeros((gas.n_reactions, gas.n_species))
    for i, r in enumerate(gas.reactions()):
        depends[i] = (reactants[:, i] != 0) | ((products[:, i] != 0) & r.reversible)
        if colliders and r.third_body is not None:
            depends[i] = 1
    changed = sp.csr_matrix((products != reactants).astype(float))
    mask = np.ones((gas.n_species + 1,) * 2, bool)
    mask[:-1, :-1] = (changed @ depends) != 0
    return mask | np.eye(len(mask), dtype=bool)


def rhs(gas: ct.Solution, conc: Reals, temperature: float) -> Reals:
    mass = conc * gas.molecular_weights
    gas.set_unnormalized_mass_fractions(mass / mass.sum())
    gas.TD = temperature, mass.sum()
    rates = gas.net_production_rates
    heat = gas.partial_molar_int_energies @ rates
    return np.append(rates, -heat / (gas.density * gas.cv_mass))


def jacobian(gas: ct.Solution, conc: Reals, temperature: float) -> Reals:
    d = 1e-6 * temperature
    by_temperature = (rhs(gas, conc, temperature + d) - rhs(gas, conc, temperature - d)) / (2 * d)
    heating = rhs(gas, conc, temperature)[-1]
    species = sp.csr_matrix(gas.net_production_rates_ddCi).toarray()
    cv = gas.partial_molar_cp - ct.gas_constant
    row = -(gas.partial_molar_int_energies @ species + heating * cv) / (gas.density * gas.cv_mass)
    return np.column_stack([np.vstack([species, row]), by_temperature])


def trajectory(gas: ct.Solution, fuel: str, samples: int) -> list[tuple[Reals, float]]:
    """States evenly spaced in integrator steps: stoichiometric air, 1400 K, 10 atm."""
    oxygen, nitrogen = ("O2", "N2") if "O2" in gas.species_names else ("o2", "n2")
    gas.TP = 1400, 10 * ct.one_atm
    gas.set_equivalence_ratio(1, fuel, {oxygen: 1, nitrogen: 3.76})
    reactor = ct.IdealGasMoleReactor(gas, clone=False)
    net = ct.ReactorNet([reactor])
    if gas.n_species > 200:
        net.preconditioner = ct.AdaptivePreconditioner()
    states = []
    while net.time < 0.1:
        net.step()
        states.append((np.maximum(gas.concentrations, 0), gas.T))
    return [states[int((i + 0.5) * len(states) / samples)] for i in range(samples)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="the .mtx file to write")
    parser.add_argument("mechanism", help="a Cantera YAML file, such as gri30.yaml")
    parser.add_argument("fuel", help="a species or a mixture, such as CH4")
    parser.add_argument("samples", type=int, help="the number of blocks")
    parser.add_argument("--phase", default="")
    parser.add_argument("--colliders", action="store_true", help="keep third-body derivatives")
    args = parser.parse_args()
    if args.samples < 1:
        parser.error("samples must be at least 1")
    ct.suppress_thermo_warnings()
    gas = ct.Solution(args.mechanism, args.phase, transport_model=None)
    states = trajectory(gas, args.fuel, args.samples)
    gas.derivative_settings = {
        "skip-third-bodies": not args.colliders,
        "skip-falloff": not args.colliders,
    }
    rows, cols = np.nonzero(pattern(gas, args.colliders))
    n = gas.n_species + 1
    with open(args.out, "w") as out:
        out.write("%%MatrixMarket matrix coordinate real general\n")
        out.write(f"% blocks {args.samples} rows {n} nonzeros {len(rows)}\n")
        out.write(f"{n * args.samples} {n * args.samples} {len(rows) * args.samples}\n")
        for block, state in enumerate(states):
            values = jacobian(gas, *state)[rows, cols]
            for i, j, v in zip(rows, cols, values, strict=True):
                out.write(f"{block * n + i + 1} {block * n + j + 1} {v:.17g}\n")


if __name__ == "__main__":
    main()
