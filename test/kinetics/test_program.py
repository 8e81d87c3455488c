"""The kinetics program as a user on a node without Cantera runs it."""

import subprocess

import numpy as np
import pytest


def run(programs, *arguments):
    command = [programs / "kinetics", "--backend", "host", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "options", [[], ["--batch", "2"], ["--exact-jacobian", "--rtol", "1e-6", "--atol", "1e-11"]]
)
def test_advances_a_version_1_file(programs, data, tmp_path, options):
    done = run(programs, data / "version_1.case", tmp_path / "result", *options)
    assert done.returncode == 0, done.stderr
    ours, cantera = (
        np.loadtxt(path, skiprows=2) for path in (tmp_path / "result", data / "version_1.result")
    )
    np.testing.assert_allclose(ours[:, 0], cantera[:, 0], rtol=0, atol=0.5)
    np.testing.assert_allclose(ours[:, 1:], cantera[:, 1:], rtol=0, atol=1e-4)
    assert [path.name for path in tmp_path.iterdir()] == ["result"]


DAMAGE = [
    ("kinetics-case 1", "kinetics-case 2", "format version 2, but this program reads up to"),
    ("kinetics-case 1", "T,D,Y_H2", "line 1: expected the word kinetics-case"),
    ("time-step 1e-05", "time-step -1", "line 2: expected a time step above zero, found '-1'"),
    ("time-step 1e-05", "time-step nan", "line 2: expected a time step, found 'nan'"),
    ("time-step 1e-05", "time-step 1" + "0" * 300, "line 2: expected a time step"),
    ("species 10", "species 99999999999", "line 4: expected a count from 1 to"),
    ("\ntroe ", "\nchebyshev ", "expected a rate type (arrhenius,"),
    ("participants 4\n    0", "participants 4\n    10", "expected a species from 0 to 9"),
    ("pressures 4\n    10132", "pressures 4\n    90010132", "expected pressures in rising order"),
    ("cells 5\n", "cells 5\n-", "expected a temperature above zero"),
    ("cells 5", "cells 1000000000", "expected a temperature, found the end of the file"),
    ("cells 5", "cells 4", "expected the end of the file"),
]


@pytest.mark.parametrize(("good", "bad", "message"), DAMAGE)
def test_a_damaged_case_is_named_and_keeps_the_old_result(
    programs, data, tmp_path, good, bad, message
):
    case, result = tmp_path / "case", tmp_path / "result"
    case.write_text((data / "version_1.case").read_text().replace(good, bad, 1))
    result.write_text("earlier")
    done = run(programs, case, result)
    assert done.returncode == 1
    assert message in done.stderr
    assert result.read_text() == "earlier"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--backend", "opencl"], "--backend is auto, cuda or host"),
        (["--batch", "0"], "--batch needs a whole number above zero"),
        (["--rtol", "tight"], "--rtol needs a number above zero"),
        (["a third file"], "give a case file and a result file"),
    ],
)
def test_bad_options(programs, data, tmp_path, options, message):
    done = run(programs, data / "version_1.case", tmp_path / "result", *options)
    assert done.returncode == 1
    assert message in done.stderr


def test_files_that_cannot_be_opened(programs, data, tmp_path):
    missing = tmp_path / "no" / "file"
    assert f"cannot open {missing}" in run(programs, missing, tmp_path / "result").stderr
    assert f"cannot write {missing}" in run(programs, data / "version_1.case", missing).stderr
    assert "not a regular file" in run(programs, data / "version_1.case", tmp_path).stderr
    assert not list(tmp_path.iterdir())
