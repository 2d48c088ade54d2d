"""Running the program over batches of events."""
