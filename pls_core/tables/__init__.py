"""Reading the tables that instruments and spreadsheets export."""

from .reading import read_table
from .table import Table

__all__ = ["Table", "read_table"]
