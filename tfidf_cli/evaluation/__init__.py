"""Judgements and the measures of a ranking."""
