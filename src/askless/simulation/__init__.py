"""Replaying a table whose labels are known."""
