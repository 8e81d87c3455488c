"""Puts the package on the module path, and finds the built programs."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "python"))


@pytest.fixture(scope="session")
def programs():
    folder = Path(os.environ["SMC_BIN_DIR"])
    if not (folder / "kinetics").exists():
        pytest.skip("built without the kinetics example")
    return folder


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parents[1] / "kinetics" / "data"
