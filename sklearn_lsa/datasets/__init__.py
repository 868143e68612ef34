"""Example data that comes with the package."""

from sklearn_lsa.datasets.bundled import load_heart

__all__ = ["load_heart"]
