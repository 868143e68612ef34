"""What the user has said about a table."""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    """The options that say where a table's parts are, and what its scores mean."""

    text: str | None = None
    score: str | None = None
    prompt: str | None = None
    one_model: bool = False
    raters: tuple[str, str] | None = None
    ungraded: list[str] = field(default_factory=list)
    scale: tuple[float, float] | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.one_model and self.prompt is not None:
            raise ValueError("Give either --prompt or --one-model, not both.")
        if self.scale and not -math.inf < self.scale[0] < self.scale[1] < math.inf:
            raise ValueError("--scale takes the lowest score, then the highest.")
