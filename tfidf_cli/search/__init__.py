"""A query, the postings and a scheme to a ranking."""
