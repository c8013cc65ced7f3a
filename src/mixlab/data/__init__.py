"""Bundled data sets and users' files. Imports nothing else from mixlab."""
