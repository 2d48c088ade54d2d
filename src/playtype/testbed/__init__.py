"""The maze game, its bots and the study server."""
