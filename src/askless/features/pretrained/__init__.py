"""Pretrained models that turn a cell into a vector."""
