"""Turns a query, the postings and a scheme into a ranking."""
