"""The folders and files that an index follows: their names, what to ignore, and what changed."""
