"""Fitting: EM from `mixlab.em`, run in blocks and batches, with constraints, search and uncertainty."""
