"""Tables and collections as records."""
