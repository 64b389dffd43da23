"""Every figure between a query and its ranking."""
