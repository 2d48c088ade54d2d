"""A model's accuracy on new players."""
