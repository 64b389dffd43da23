"""Where words are: token streams, the passages that divide them, and the one matcher."""
