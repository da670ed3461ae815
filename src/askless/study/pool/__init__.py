"""The rows of a study: taking them in, finding them by id, and encoding them."""
