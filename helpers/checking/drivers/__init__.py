"""Drivers and props that run beside an answer, a module for each topic. They know no answers and return plain data."""
