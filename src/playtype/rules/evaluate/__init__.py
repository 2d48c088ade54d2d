"""Measuring rules on held-out players, and against other learners."""
