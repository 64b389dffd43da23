"""The index on disk: a catalog, stored documents and postings. Knows no formulas."""
