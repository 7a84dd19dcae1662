"""An asv suite, and side-by-side comparisons with other libraries in `peers`."""
