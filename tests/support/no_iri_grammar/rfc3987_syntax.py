"""Hides an optional package of jsonschema, which spends over a second on a grammar that no notebook needs."""

raise ImportError(__name__)
