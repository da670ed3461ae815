"""The default model: a blend of members."""
