"""One Gaussian per class."""
