"""What was typed, as clauses and as the terms that they ask for."""
