"""Simulation of known processes, with their theoretical properties."""
