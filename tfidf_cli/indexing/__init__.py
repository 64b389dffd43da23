"""Builds an index from its sources, and keeps it up to date."""
