"""Downloads from a learning management system, and grades back into it."""
