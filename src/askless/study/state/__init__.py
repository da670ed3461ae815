"""The present state of a study, which follows from its history."""
