"""Grouping the copies of one text into one hit."""
