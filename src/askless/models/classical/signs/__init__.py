"""Classifiers on ±1 columns."""
