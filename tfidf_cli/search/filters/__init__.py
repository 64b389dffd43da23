"""Which documents a search admits: by phrase, by path and by field."""
