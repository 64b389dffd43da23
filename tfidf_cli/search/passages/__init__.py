"""The second stage: each best document's best passage."""
