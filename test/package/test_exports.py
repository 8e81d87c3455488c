"""What the shared library exports, and what it needs in order to load."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SMC_BIN_DIR"]).parent


def output_of(*command):
    library = BUILD / "libsunmatrix_cusparse.so"
    return subprocess.run([*command, library], check=True, capture_output=True, text=True).stdout


def test_exports_are_the_functions_that_the_public_headers_declare():
    declared = set()
    for header in (ROOT / "include").rglob("*.h"):
        text = header.read_text()
        declared |= set(re.findall(r"^SUNMATRIX_CUSPARSE_EXPORT\s[^;(]*?(\w+)\s*\(", text, re.M))
    exported = set(output_of("nm", "--dynamic", "--defined-only", "--just-symbols").split())
    assert "SUNLinSol_BatchLU" in declared
    assert exported == declared


def test_the_soname_carries_a_version():
    assert re.search(r"SONAME +libsunmatrix_cusparse\.so\.\d+$", output_of("objdump", "-p"), re.M)


def test_no_cuda_library_is_needed_at_load_time():
    if re.search(r"LINK_VENDOR:BOOL=ON", (BUILD / "CMakeCache.txt").read_text()):
        pytest.skip("this build links cuSPARSE and cuSOLVER on purpose")
    needed = re.findall(r"NEEDED +(\S+)", output_of("objdump", "-p"))
    assert any(name.startswith("libsundials_core") for name in needed)
    assert [name for name in needed if name.startswith(("libcu", "libnv"))] == []
