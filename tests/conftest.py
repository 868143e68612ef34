import os
from pathlib import Path

import pandas as pd
import pytest

from sklearn_lsa.datasets import load_heart


@pytest.fixture(scope="session")
def heart():
    return load_heart()


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("SKLEARN_LSA_DATA"):
        pytest.skip("SKLEARN_LSA_DATA is not set")
    return Path(os.environ["SKLEARN_LSA_DATA"])


@pytest.fixture(scope="session")
def read_data(data_folder):
    return lambda name: pd.read_csv(data_folder / name, keep_default_na=False)
