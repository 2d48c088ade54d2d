"""Turning features into a table of how people play, apart from how much."""
