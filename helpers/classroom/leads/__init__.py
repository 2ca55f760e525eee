"""Leads on copying. Each shows its evidence, and none changes a score."""
