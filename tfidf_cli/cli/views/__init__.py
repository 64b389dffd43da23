"""Results as rich text and tables."""
