"""Finding and describing the strategies that players follow."""
