"""Reports: each is one HTML file that needs nothing else, and holds no script."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
