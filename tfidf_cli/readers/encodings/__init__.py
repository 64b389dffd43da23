"""Bytes to text, also from old Vietnamese fonts and mangled encodings."""
