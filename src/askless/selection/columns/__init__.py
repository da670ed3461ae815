"""Which columns carry the label."""
