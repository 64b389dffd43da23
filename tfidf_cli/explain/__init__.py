"""Explanations: every figure between a query and its ranking."""
