"""The kinds of column. Each recognises, reads, encodes and displays its own."""
