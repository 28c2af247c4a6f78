import os
from pathlib import Path

import pytest
from hypothesis import settings

import tfsumm  # noqa: F401  (sets TensorFlow's environment before any test imports it)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = Path(os.environ.get("TFSUMM_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("needs the real corpora: set TFSUMM_DATA to their folder")
    return folder
