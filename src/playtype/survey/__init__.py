"""Questionnaire keys and scoring."""
