"""The first stage: terms, their weights, and the documents with the best sums."""
