"""Weighting formulas over arrays. Knows nothing of files or of Vietnamese."""
