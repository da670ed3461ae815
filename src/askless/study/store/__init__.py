"""What a study keeps in its file, and how it is written and read."""
