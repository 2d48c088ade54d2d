"""Learning readable rules, and measuring them honestly."""
