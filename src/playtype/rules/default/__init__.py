"""The default method: a few weighted rules, chosen by local search."""
