"""A document."""
