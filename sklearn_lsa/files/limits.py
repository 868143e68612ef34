"""The limits on input, set well beyond real use."""

from pathlib import Path

# All 12,978 ASAP essays make 16 MB.
MAX_FILE_BYTES = 200_000_000
MAX_WORKBOOK_BYTES = 400_000_000
# Rows times columns, empty cells included, because each takes memory.
MAX_CELLS = 20_000_000
MAX_LINES = 2_000_000
MAX_COLUMNS = 16_384
MAX_TITLE_ROWS = 30
# A folder, or a zip once unpacked. Photographs make a class's work this large.
MAX_FOLDER_BYTES = 4_000_000_000
MAX_DOCUMENTS = 50_000
# A document without its pictures. Parsing takes about thirty times this in memory.
MAX_MARKUP_BYTES = 20_000_000
MAX_PAGES = 2000
# A picture with fewer characters than this beside it is the work: a scan or a photo.
MIN_TEXT_BESIDE_PICTURE = 100
# The same as EssayGrader's, repeated here because importing that takes seconds.
MAX_ESSAY_LENGTH = 100_000
MAX_ESSAYS = 200_000
# Smaller groups of essays, on average, are not taken for prompts.
MIN_GROUP_SIZE = 4
# Five-fold cross-validation then trains on at least ten essays.
MIN_GRADED = 13
# A model answer does part of the work of the marks.
MIN_GRADED_WITH_REFERENCE = 10


def check_exists(path: Path) -> None:
    """Refuse what is missing or not a file."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check its name and folder.")
    if not path.is_file():
        raise ValueError(f"{path} is a folder, a pipe or a device. Name a file.")


def check_file(path: Path) -> None:
    """Refuse what is missing, not a file or too large, without reading it."""
    check_exists(path)
    check_size(f"{path} is", path.stat().st_size, MAX_FILE_BYTES)


def check_size(subject: str, n_bytes: int, limit: int) -> None:
    """Refuse too many bytes, in a sentence that starts with ``subject``."""
    if n_bytes > limit:
        raise ValueError(
            f"{subject} {n_bytes / 1e6:,.0f} MB, and the limit is "
            f"{limit / 1e6:,.0f} MB. Split it."
        )


def check_count(name: object, number: int, limit: int, things: str) -> None:
    """Refuse too many lines, essays or other things."""
    if number > limit:
        raise ValueError(f"{name} has over {limit:,} {things}, the limit. Split it.")


def check_cells(path: Path, n_rows: int, n_columns: int) -> None:
    """Refuse a table whose rectangle has too many cells."""
    check_count(path, n_columns, MAX_COLUMNS, "columns")
    if n_rows * n_columns > MAX_CELLS:
        raise ValueError(
            f"{path} reaches row {n_rows:,} and column {n_columns:,}, and the limit is "
            f"{MAX_CELLS:,} cells. Delete stray cells far from the table, or split it."
        )
