"""Readers of PDF files and of pictures, with OCR for scans."""
