"""The demo from its command line to its files, in one process and under MPI."""

import cantera as ct
import numpy as np
import pytest

from sunmatrix_cusparse import demo

STATES = "T,P,X_H2,X_O2,X_N2\n" + "".join(
    f"{temperature},1e6,0.3,0.15,0.55\n" for temperature in (1500, 300, 1250, 2000, 1350)
)


@pytest.fixture
def run(programs, tmp_path):
    (tmp_path / "in.csv").write_text(STATES)

    def call(*arguments, states=True):
        files = ["--output", tmp_path / "out.csv", *["--states", tmp_path / "in.csv"] * states]
        words = ["--mechanism", "h2o2.yaml", "--backend", "host", *files, *arguments]
        return demo.main([str(word) for word in words], programs, tmp_path / "work")

    return call


@pytest.fixture
def mpi(programs):
    if not (programs / "kinetics_mpi").exists():
        pytest.skip("built without MPI")


def check_against_cantera(output, time_step=1e-5, cells=5):
    gas = ct.Solution("h2o2.yaml", transport_model=None)
    ours = ct.SolutionArray(gas)
    ours.read_csv(output)
    assert len(ours.T) == cells
    for cell in range(cells):
        temperature = float(STATES.splitlines()[1 + cell % 5].split(",")[0])
        gas.TPX = temperature, 1e6, "H2:0.3,O2:0.15,N2:0.55"
        reactor = ct.Reactor(gas, clone=True)
        network = ct.ReactorNet([reactor])
        network.rtol, network.atol = 1e-12, 1e-20
        network.advance(time_step)
        assert abs(ours.T[cell] - reactor.T) <= 0.5
        assert np.abs(ours.Y[cell] - reactor.phase.Y).max() <= 1e-4


def test_advances_given_states_in_order(run, tmp_path, capfd):
    assert run("--dt", "3e-6") == 0
    check_against_cantera(tmp_path / "out.csv", 3e-6)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    printed = capfd.readouterr()
    for phrase in ("Back end: host", "cells per second", "right-hand sides", "Cantera: passed"):
        assert phrase in printed.out
    assert "Progress: 100%" in printed.err


def test_repeats_states_to_reach_a_count(run, tmp_path):
    assert run("--cells", "7") == 0
    check_against_cantera(tmp_path / "out.csv", cells=7)


def test_spreads_cells_over_an_ignition(run, tmp_path):
    assert run("--cells", "70", "--fuel", "h2", states=False) == 0
    temperatures = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 0]
    assert len(temperatures) == 70 and temperatures.min() > 1400 and temperatures.max() > 3000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fuel", "C8H18"], "no species 'C8H18'"),
        (["--states", "no-such.csv"], "no-such.csv"),
        (["--output", "no/such/folder.csv"], "not a file name in an existing folder"),
    ],
)
def test_bad_input_gives_a_message(run, capfd, arguments, message):
    assert run(*arguments, states=False) == 1
    assert message in capfd.readouterr().err


@pytest.mark.parametrize(("ranks", "cells"), [(2, 5), (3, 2)])
def test_ranks_return_cells_in_input_order(run, mpi, tmp_path, capfd, ranks, cells):
    assert run("--ranks", ranks, "--cells", cells) == 0
    assert f"Back end of rank {ranks - 1}: host" in capfd.readouterr().out
    check_against_cantera(tmp_path / "out.csv", cells=cells)


def test_one_failing_rank_stops_all_and_keeps_the_output(run, mpi, tmp_path, capfd):
    (tmp_path / "in.csv").write_text(STATES + "1e30,1e6,0.3,0.15,0.55\n")
    (tmp_path / "out.csv").write_text("earlier")
    assert run("--ranks", "2") == 1
    assert "cells failed, counting from 1" in capfd.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["in.csv", "last.case", "out.csv"]
