"""The mathematics of LDA and QDA."""
