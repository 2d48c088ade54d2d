"""Turning rows of raw columns into events."""
