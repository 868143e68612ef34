"""Print notes and paragraphs for a person to read."""

import textwrap
from collections.abc import Iterable

from tqdm import tqdm


def print_paragraph(text: str, indent: str = "") -> None:
    """Print an empty line and then ``text``, wrapped, above any progress bar."""
    wrapper = textwrap.TextWrapper(80, indent, indent, break_on_hyphens=False)
    tqdm.write("\n" + wrapper.fill(text))


def print_notes(notes: Iterable[str]) -> None:
    """Print what was assumed or changed, each note once."""
    for note in dict.fromkeys(notes):
        print(f"Note: {note}")
