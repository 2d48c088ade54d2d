"""Game length, trends, and players who change type."""
