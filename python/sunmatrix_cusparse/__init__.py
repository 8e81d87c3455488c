"""Glue between Cantera and the kinetics program: see docs/kinetics.md."""
