"""Text to terms: spelling, word segmentation, numbers and dates. Knows nothing of files."""
