"""Rules, scopes and votes, and the model file."""
