"""Simulated players, for the demos."""
