"""Read a text file in the encodings that spreadsheets and editors save."""

from pathlib import Path

from charset_normalizer import from_path

from sklearn_lsa.cli.limits import check_file

# Left to choose among all code pages, the library reads "Muñoz" as "Muńoz".
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_OTHER_FORMATS = {
    *(".doc", ".docx", ".odt", ".pdf", ".rtf"),
    *(".gz", ".numbers", ".ods", ".xls", ".xlsx", ".zip"),
}


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return a file's text and the name of its encoding."""
    check_file(path)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(
            f"Cannot read {path}. Save a table as .xlsx or .csv, and a text as .txt."
        )
    match = from_path(
        path,
        cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1251."
        )
    return str(match), match.encoding
