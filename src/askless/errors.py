"""The error that a user can put right."""


class AsklessError(ValueError):
    """A mistake in the input. Its message names the cause and the remedy, and nothing has changed."""
