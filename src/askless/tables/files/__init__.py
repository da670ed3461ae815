"""Files: finding the table in one, reading it, and writing one safely."""
