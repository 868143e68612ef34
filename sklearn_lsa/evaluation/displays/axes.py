"""The axes that a display draws on."""

from typing import Any

from sklearn_lsa.extras import import_extra


def axes_or_new(ax: Any) -> Any:
    """Return ``ax``, or the axes of a new figure."""
    if ax is None:
        _, ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")
    return ax


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(text).replace("$", r"\$")
