"""Running a study's program over its logs."""
