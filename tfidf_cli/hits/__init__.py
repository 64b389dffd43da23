"""A ranking as people read it: shares of the score, snippets and locations."""
