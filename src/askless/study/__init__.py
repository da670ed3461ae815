"""The study: the loop of asking and telling, its store, and running its blocks here or on a cluster."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
