"""Files and frames, read as one stream of events."""
