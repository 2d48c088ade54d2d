"""Comparing players' attributes, labels and outcomes between strategies."""
