"""Loads a mechanism with Cantera, and refuses what the kinetics program cannot evaluate."""

from collections.abc import Sequence

import cantera as ct

from .cells import InputError
from .mechanism_text import check_supported


def cantera_message(error: Exception) -> str:
    """Cantera's message without its banner."""
    lines = [line for line in str(error).splitlines() if line.strip("* ")]
    return "\n".join(line for line in lines if " thrown by " not in line)


def load(file: str, phase: str = "") -> ct.Solution:
    ct.suppress_thermo_warnings()
    try:
        gas = ct.Solution(file, phase, transport_model=None)
    except (ct.CanteraError, NotImplementedError) as error:
        raise InputError(f"Cantera cannot load {file}:\n{cantera_message(error)}") from None
    check_supported(gas)
    return gas


def find_species(names: Sequence[str], wanted: str) -> int | None:
    """The species of that name, or the only one that differs from it in letter case alone."""
    if wanted in names:
        return names.index(wanted)
    matches = [k for k, name in enumerate(names) if name.casefold() == wanted.casefold()]
    return matches[0] if len(matches) == 1 else None
