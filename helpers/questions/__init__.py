"""Short concept questions, a module for each lesson."""
