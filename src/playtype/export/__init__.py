"""The classifier as source code for game engines."""
