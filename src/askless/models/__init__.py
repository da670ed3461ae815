"""Classifiers. Each follows scikit-learn's conventions and works alone or inside a study."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
