"""Splits, cross-validation, rules and permutation. Knows a protocol, no concrete model."""
