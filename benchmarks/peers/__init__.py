"""Side-by-side comparisons. Peers are imported only when a case needs them."""
