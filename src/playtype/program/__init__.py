"""The feature language, compiled to one small program."""
