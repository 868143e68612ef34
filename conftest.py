"""Skip the tests and examples that run a language model, unless its extra is there."""

from importlib.util import find_spec

import pytest

NEED_THE_EXTRA = {"encoder.py", "test_pretrained.py", "encoder.md"}


def pytest_collection_modifyitems(items):
    """Mark those tests, so that ``pytest -m pretrained`` runs them alone."""
    is_missing = not (find_spec("torch") and find_spec("transformers"))
    for item in items:
        if item.path.name in NEED_THE_EXTRA:
            item.add_marker("pretrained")
            item.add_marker(pytest.mark.skipif(is_missing, reason="needs [pretrained]"))
