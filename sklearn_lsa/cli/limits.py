"""The limits on input, set well beyond real use."""

from pathlib import Path

# All 12,978 ASAP essays make 16 MB.
MOST_FILE_BYTES = 200_000_000
MOST_UNPACKED_BYTES = 400_000_000
# Rows times columns, empty cells included, because each takes memory.
MOST_CELLS = 20_000_000
MOST_LINES = 2_000_000
MOST_COLUMNS = 16_384
# EssayGrader's own limit, which importing it would take seconds to learn.
LONGEST_ESSAY = 100_000
# Each of five folds then still trains on ten.
FEWEST_GRADED = 13


def check_exists(path: Path) -> None:
    """Refuse what is missing or not a file."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check its name and folder.")
    if not path.is_file():
        raise ValueError(f"{path} is a folder, a pipe or a device. Name a file.")


def check_file(path: Path) -> None:
    """Refuse what is missing, not a file or too large, without reading it."""
    check_exists(path)
    size = path.stat().st_size
    if size > MOST_FILE_BYTES:
        raise ValueError(
            f"{path} is {size / 1e6:,.0f} MB, and the limit is "
            f"{MOST_FILE_BYTES / 1e6:,.0f} MB. Split it into smaller files."
        )


def check_cells(path: Path, n_rows: int, n_columns: int) -> None:
    """Refuse a table whose rectangle has too many cells."""
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"{path} has over {MOST_COLUMNS:,} columns, the limit.")
    if n_rows * n_columns > MOST_CELLS:
        raise ValueError(
            f"{path} reaches row {n_rows:,} and column {n_columns:,}, and the limit is "
            f"{MOST_CELLS:,} cells. Delete stray cells far from the table, or split it."
        )
