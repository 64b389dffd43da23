"""A query, the store and a scheme to hits, explanations and vectors."""
