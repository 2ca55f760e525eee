"""Due dates and extensions: reading a time, keeping it, and the `due` and `extend` commands."""
