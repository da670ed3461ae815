"""Learning with what is already known: pretrained embeddings, the classes' names, and hints."""
