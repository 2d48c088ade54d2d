"""Statistical tests, intervals, corrections and the rule for small cells."""
