"""Put a concept question to a learner: show a draw, read their answer, and explain the key."""
