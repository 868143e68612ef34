"""What all benchmarks share: the data folder, the clock and the printed table."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd


def read(name: str) -> pd.DataFrame:
    """Read a table from the folder that SKLEARN_LSA_DATA names."""
    folder = os.environ.get("SKLEARN_LSA_DATA")
    if not folder:
        sys.exit("Set SKLEARN_LSA_DATA to the data folder; see docs/benchmarks.md.")
    return pd.read_csv(Path(folder) / name, keep_default_na=False)


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """Time the best of a few runs, which is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    """Print a titled table."""
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)
