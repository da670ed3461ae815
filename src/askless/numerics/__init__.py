"""Linear algebra, distances and compiled loops, which know nothing of classes or tables."""
