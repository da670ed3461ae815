"""The study: the loop of asking and telling, and the store, state, pool and learning that it works with."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
