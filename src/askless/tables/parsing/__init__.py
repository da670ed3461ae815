"""Numbers, dates and units as people spell them."""
