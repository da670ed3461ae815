"""Choosing among models and columns, and what the choice does to a score."""
