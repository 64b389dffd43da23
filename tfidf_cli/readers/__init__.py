"""Files to text. `formats.py` picks the reader; each family of formats has a folder."""
