"""Readers and text to the store: builds an index and keeps it up to date."""
