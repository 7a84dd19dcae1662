"""Sizes far above any real export, past which a file is refused before it fills the memory."""

TEXT_BYTES = 2 * 10**9
WORKBOOK_BYTES = 10**9  # once unzipped
JCAMP_BYTES = 10**8
LINE_CHARACTERS = 5 * 10**7
CELLS = 250 * 10**6
SHEET_CELLS = 5 * 10**7
FILES = 50_000


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"it has more than the limit of {limit:,} {what}; export it in parts")
