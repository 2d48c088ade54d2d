"""Serving the maze study to people."""
