"""Reductions of X to a few scores. Read `nipals`, `simpls` and `pca` first.

Letters, here and in `linalg`, `discriminant` and `learners`:

    n, p, q   rows, variables, responses        Z   the standardised X
    K, G      components, classes               S   Z'Z
    B         fits in a batch                   C   Z'Y, less what the components have taken
    d         coordinates of a vector: p, or n on wide data; K for a classifier of scores
    m         rows or vectors in hand           h   rows that one fit holds out
    M         slots in a plan                   E   entries of a learner
    w, b, t   a weight, its direction, and its scores Z b; p and q are also their loadings

Words:

    slot      the place of one held-out prediction: a row, in one partition
    lifted    a direction held together with its image under the operator's metric
    sound     of a fit: its route had the digits for it. Others are redone from the rows
    energy    t't, the sum of squares of a score
"""
