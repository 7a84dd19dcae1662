"""Reports: one HTML file, with nothing to fetch and no script."""

from .page import Card, Page

__all__ = ["Card", "Page"]
