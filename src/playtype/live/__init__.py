"""Classifying players while they play."""
