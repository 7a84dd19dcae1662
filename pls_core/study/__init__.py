"""From a table to a validated model, its verdict, its report and its predictions."""
