"""Word segmentation with pyvi's model, as array operations."""
