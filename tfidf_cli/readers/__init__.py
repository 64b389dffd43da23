"""Files to text: walking folders, formats, encodings and passages."""
