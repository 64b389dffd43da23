"""What is known of official documents: letterheads, frames, articles and citations."""
