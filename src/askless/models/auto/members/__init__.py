"""The members of the default model."""
