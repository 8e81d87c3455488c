"""Runs the C program `kinetics` on a case file, in one process or under MPI."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from . import case_file, native
from .cells import InputError

PARTIAL_RESULT = 2  # the exit status if cells failed and the result was written all the same


def _launcher(ranks: int | None) -> tuple[list[str], dict[str, str]]:
    """The command up to the program's arguments, and its environment."""
    environment, programs = dict(os.environ), native.programs_folder()
    if ranks is None:
        return [str(programs / "kinetics")], environment
    if not (programs / "kinetics_mpi").exists():
        raise InputError("--ranks needs a build with MPI, such as scripts/demo makes in a checkout")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    environment.setdefault("OMP_NUM_THREADS", str(max(1, cores // ranks)))
    command = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none"]
    if os.geteuid() == 0:  # as is usual in a container
        command.append("--allow-run-as-root")
    return [*command, str(programs / "kinetics_mpi")], environment


def advance(case: Path, integrator: str, options: argparse.Namespace) -> case_file.Result:
    """The program prints its own progress and speed, and names the cells that fail."""
    command, environment = _launcher(options.ranks)
    result = case.with_suffix(".result")
    command += [str(case), str(result), "--backend", options.backend, "--integrator", integrator]
    limits = {"--rtol": options.rtol, "--atol": options.atol, "--max-steps": options.max_steps}
    command += [f"{name}={value!r}" for name, value in limits.items() if value is not None]
    command += ["--partial"] * options.partial
    sys.stdout.flush()
    try:
        code = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode
        if code not in (0, PARTIAL_RESULT) or not result.exists():
            raise InputError("the kinetics program failed, so no output was written")
        return case_file.read_result_with_status(result)
    finally:
        result.unlink(missing_ok=True)
