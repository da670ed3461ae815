"""Picture files: listing a folder of them, finding and knowing each again, and decoding it."""
