"""Label a few rows of a table, and get a decision for every other row."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
