"""The charts and tables of each section of a page."""
