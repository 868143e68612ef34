"""Turn bytes into text."""

import chardet

# One code page for each script. Given a second for Latin letters, the library reads a
# short class list with "Muñoz" as "Muńoz".
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1"),
    *("cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949"),
]


def decode(content: bytes, name: object, encoding: str | None) -> tuple[str, str]:
    """Return the text of the file called ``name``, and the name of its encoding."""
    if not encoding:
        size = len(content) + 1
        guess = chardet.detect(content, max_bytes=size, include_encodings=_ENCODINGS)
        encoding = guess["encoding"] or ""
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff"), encoding
    except UnicodeError:
        raise ValueError(
            f"{name} is not text{f' in {encoding}' if encoding else ''}. Save it as "
            "UTF-8, or name its encoding, as in --encoding cp1250."
        ) from None
