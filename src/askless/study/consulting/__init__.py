"""Asking a cheap labeller, whose answers are hints, about the rows that are worth a call."""
