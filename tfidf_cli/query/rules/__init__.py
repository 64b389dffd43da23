"""The rules that correct a query or read it in other ways. `interpreter.py` runs them."""
