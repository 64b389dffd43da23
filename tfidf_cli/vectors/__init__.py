"""Documents as vectors: keywords, similar documents and the matrix."""
