"""From the labels to a fitted model."""
