"""Working out from a sample which files are logs, and which column is which."""
