"""Putting events in play order, in batches of whole players."""
