"""What a study keeps in its file, and the state that follows from it."""
