"""What is known of each player apart from their play: tables, ids, attributes and labels."""
