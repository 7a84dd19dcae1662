"""Standardising, operators, moments and small eigenproblems. Arrays in, arrays out."""
