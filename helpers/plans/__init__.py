"""Plans for teaching: `init --plan` reads one, sets its work, and writes the page of its days."""
