"""Reading a log on a Spark cluster."""
