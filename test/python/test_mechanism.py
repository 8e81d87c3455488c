"""What the kinetics program cannot evaluate is refused by name."""

import re

import pytest
from sunmatrix_cusparse.cells import InputError

from sunmatrix_cusparse import mechanism

PHASE = """
phases:
- {name: gas, thermo: ideal-gas, species: [{h2o2.yaml/species: all}], kinetics: gas}
reactions:
- {equation: O + H2 <=> H + OH, rate-constant: [1, 0, 0]}
"""
LIMITS = "low-P-rate-constant: [1, 0, 0], high-P-rate-constant: [1, 0, 0]"
UNSUPPORTED = {
    "Chebyshev": "equation: H + HO2 <=> 2 OH, type: Chebyshev, temperature-range: [300, 3000], "
    "pressure-range: [1e3, 1e7], data: [[1, 0], [0, 1]]",
    "Blowers-Masel": "equation: H + HO2 <=> 2 OH, type: Blowers-Masel, "
    "rate-constant: {A: 1, b: 0, Ea0: 1e7, w: 1e9}",
    "falloff-Tsang": f"equation: 2 OH (+M) <=> H2O2 (+M), type: falloff, {LIMITS}, "
    "Tsang: {A: 0.9, B: -1e-4}",
    "chemically-activated-Lindemann": "equation: H + HO2 (+M) <=> 2 OH (+M), "
    f"type: chemically-activated, {LIMITS}",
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
        ("airNASA9.yaml", "", "has NASA9 thermodynamics"),
        ("nDodecane_Reitz.yaml", "nDodecane_RK", "'Redlich-Kwong'"),
        ("example_data/ammonia-CO-H2-Alzueta-2023.yaml", "linear-Burke", "-linear-Burke'"),
        ("h2o2.yaml", "no-such-phase", "no-such-phase"),
        ("no-such-file.yaml", "", "no-such-file.yaml"),
    ],
)
def test_phases_and_species(file, phase, message):
    with pytest.raises(InputError, match=re.escape(message)):
        mechanism.load(file, phase)
