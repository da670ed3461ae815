"""The study: the loop of asking and telling, its store, and running its blocks here or on a cluster."""
