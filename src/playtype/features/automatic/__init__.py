"""Choosing features from what a log holds. Each family of habits has a file."""
