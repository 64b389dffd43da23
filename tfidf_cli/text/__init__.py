"""Text to terms: spelling, word segmentation and analysis. Knows nothing of files."""
