"""Learners: immutable recipes, composed of parts, that turn a data set into a fitted value."""
