"""Fit and apply a space on texts that Dask holds in partitions."""

from typing import Any


def is_partitioned(texts: Any) -> bool:
    """Tell a Dask collection from texts in memory, without importing Dask."""
    return hasattr(texts, "__dask_graph__")
