import os
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from tfsumm import runtime

runtime.start(replicas=3)  # only possible before the first op of any test

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = Path(os.environ.get("TFSUMM_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("needs the real corpora: set TFSUMM_DATA to their folder")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFSUMM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def no_trial(monkeypatch):
    """Exports skip their slow trial in a fresh process, which has tests of its own."""
    monkeypatch.setattr(
        "tfsumm.inference.trial.fresh_process", lambda: nullcontext(lambda folder: None)
    )
