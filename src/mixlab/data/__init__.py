"""Bundled data sets and users' files. Imports nothing else from mixlab."""

from mixlab.data import datasets

__all__ = ["datasets"]
