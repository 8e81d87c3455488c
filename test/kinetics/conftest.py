"""Finds the built programs."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def programs():
    folder = Path(os.environ["SMC_BIN_DIR"])
    if not (folder / "kinetics").exists():
        pytest.skip("built without the kinetics example")
    return folder


@pytest.fixture(scope="session")
def data():
    return Path(__file__).with_name("data")
