"""Experiments on simulated series, where the truth is known."""
