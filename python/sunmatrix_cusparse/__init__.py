"""Advances many chemical reactors at once, on the GPU or the CPU. See docs/python.md."""

from .cells import InputError
from .reactors import Reactors
from .report import CellsFailed, Report, States, Status

__all__ = ["CellsFailed", "InputError", "Reactors", "Report", "States", "Status"]
