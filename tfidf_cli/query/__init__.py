"""Parses a query into clauses, and into the terms that they ask for."""
