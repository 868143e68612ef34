"""What the user has said about the input."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """The options that say what to read, where its parts are, and what they mean."""

    text: Sequence[str] = ()
    score: Sequence[str] = ()
    prompt: str | None = None
    one_model: bool = False
    raters: Sequence[str] | None = None
    subgroup: str | None = None
    ungraded: Sequence[str] = ()
    levels: Sequence[str] = ()
    scale: tuple[float, float] | None = None
    sheet: str | None = None
    encoding: str | None = None
    grades: Path | None = None
    join: str | None = None
    sources: Sequence[str] = ()
    space: Path | None = None
    encoder: str | None = None
    language: str | None = None
    model: Path | None = None
    rubric: Path | None = None
    reference: str | None = None

    def __post_init__(self) -> None:
        if self.one_model and self.prompt is not None:
            raise ValueError("Give either --prompt or --one-model, not both.")
        if self.scale and not -math.inf < self.scale[0] < self.scale[1] < math.inf:
            raise ValueError("--scale takes the lowest score, then the highest.")
        if self.scale and self.levels:
            raise ValueError("Give either --scale or --levels, not both.")
        if self.rubric and self.reference:
            raise ValueError("Give either --rubric or --reference, not both.")
        if self.join and not self.grades:
            raise ValueError("--join names a column of the table after --grades.")
        if self.raters and len(self.score) > 1:
            raise ValueError("--raters goes with one --score column, not with several.")

    @property
    def headings(self) -> list[str]:
        """The columns that the user has named."""
        named = [*self.text, *self.score, *(self.raters or ()), self.prompt]
        named.append(self.reference)
        return list(filter(None, named))

    @property
    def source_files(self) -> list[tuple[str | None, Path]]:
        """Each source with its prompt, or with None if it serves all prompts."""
        parts = [
            ("", "", source) if Path(source).exists() else source.rpartition("=")
            for source in self.sources
        ]
        return [(prompt or None, Path(name)) for prompt, _, name in parts]

    @property
    def files(self) -> list[Path]:
        """The files that are read besides the essays."""
        sources = [path for _, path in self.source_files]
        named = [self.grades, self.space, self.model, self.rubric, *sources]
        return list(filter(None, named))
