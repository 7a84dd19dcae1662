"""The pls-core command: arguments, progress and printing."""
