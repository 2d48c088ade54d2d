"""What a logged record means. It is light, since the live classifier and the exports share it."""
