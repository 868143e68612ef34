"""Import what an optional extra provides, or say how to install it."""

import importlib
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import ``module``, which comes with the extra named ``extra``."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {error.name}, which is not installed. In the sklearn-lsa "
            f'folder, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
