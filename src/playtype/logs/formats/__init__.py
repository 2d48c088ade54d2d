"""A reader for each kind of file. Each gives rows of raw columns."""
