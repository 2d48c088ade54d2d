"""Validation, hypotheses, game length and drift."""
