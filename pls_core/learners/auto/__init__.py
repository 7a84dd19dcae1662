"""The automatic models: many recipes are tried, and the better ones averaged.

`recipes` lists them. `screening` ranks them cheaply, by the `ridge` regressions of a few rows.
`averaging` fits the best to all the rows, and `average` is what predicts.
"""
