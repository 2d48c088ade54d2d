"""Errors, progress, threads, files, text and arrays: what every other package may use."""
