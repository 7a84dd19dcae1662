"""Data sets, tasks, plans and the protocols that every part follows."""
