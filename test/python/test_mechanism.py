"""What the kinetics library cannot evaluate is refused by name."""

import re

import pytest
from sunmatrix_cusparse.cells import InputError

from sunmatrix_cusparse import mechanism, mechanism_text

PHASE = """
phases:
- {name: gas, thermo: ideal-gas, species: [{h2o2.yaml/species: all}], kinetics: gas}
reactions:
- {equation: O + H2 <=> H + OH, rate-constant: [1, 0, 0]}
"""
UNSUPPORTED = {
    "Blowers-Masel": "equation: H + HO2 <=> 2 OH, type: Blowers-Masel, "
    "rate-constant: {A: 1, b: 0, Ea0: 1e7, w: 1e9}",
    "two-temperature-plasma": "equation: H + HO2 => 2 OH, type: two-temperature-plasma, "
    "rate-constant: {A: 1, b: 0, Ea-gas: 0, Ea-electron: 0}",
    "three-body-linear-Burke": "equation: H + O2 + M <=> HO2 + M, type: linear-Burke, colliders: "
    "[{name: M, type: pressure-dependent-Arrhenius, rate-constants: [{P: 1, A: 1, b: 0, Ea: 0}]}]",
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_rate_types(tmp_path, name):
    path = tmp_path / "mechanism.yaml"
    path.write_text(f"{PHASE}- {{{UNSUPPORTED[name]}}}\n")
    with pytest.raises(InputError, match=f"reaction 2, .* has the type '{name}'"):
        mechanism.load(str(path))


@pytest.mark.parametrize(
    ("file", "phase", "message"),
    [
        ("example_data/oxygen-plasma-itikawa.yaml", "", "'plasma'"),
        ("nDodecane_Reitz.yaml", "nDodecane_RK", "'Redlich-Kwong'"),
        ("h2o2.yaml", "no-such-phase", "no-such-phase"),
        ("no-such-file.yaml", "", "no-such-file.yaml"),
    ],
)
def test_phases_and_species(file, phase, message):
    with pytest.raises(InputError, match=re.escape(message)):
        mechanism.load(file, phase)


def test_thermodynamic_models(tmp_path):
    path = tmp_path / "mechanism.yaml"
    path.write_text(
        "phases: [{name: gas, thermo: ideal-gas}]\n"
        "species: [{name: AR, composition: {Ar: 1}, thermo: {model: constant-cp, cp0: 2e4}}]\n"
    )
    with pytest.raises(InputError, match="species 'AR' has constant-cp thermodynamics"):
        mechanism.load(str(path))


def test_a_negative_multiplier():
    gas = mechanism.load("h2o2.yaml")
    gas.set_multiplier(-1, 2)
    with pytest.raises(InputError, match=r"reaction 3, H2 \+ O <=> H \+ OH, has the multiplier -1"):
        list(mechanism_text.mechanism_lines(gas))
