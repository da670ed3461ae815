"""Which model suits a table."""
