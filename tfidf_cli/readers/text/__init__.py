"""Readers of plain text, HTML, Markdown and LaTeX."""
