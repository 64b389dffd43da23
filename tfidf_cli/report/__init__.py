"""Tables and text, described once and written for a terminal, a report or a notebook."""
