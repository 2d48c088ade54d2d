"""Clustering a table: the default finder, and X-means."""
