"""Where student code runs: a process of its own, confined as far as the system allows."""
