"""Linear and quadratic discriminants, on variables or on components."""
