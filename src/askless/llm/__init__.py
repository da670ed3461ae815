"""Asking a language model for the class of a row. Only `client` imports the `openai` package."""
