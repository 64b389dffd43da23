"""Readers of Word, Excel, PowerPoint and OpenDocument files."""
