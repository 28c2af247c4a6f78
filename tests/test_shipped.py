"""The shipped models' names as MODEL strings, and their answers to any input."""

import shutil
from pathlib import Path

import pytest

import tfsumm
from tests.any_input import check_every_signature
from tfsumm import UserError, shipped
from tfsumm.inference.versions import find_version, read_settings
from tfsumm.train import train

STORED = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("language", "architecture"), [("en", "summarunner"), ("zh", "gsm")])
def test_a_name_stands_for_its_model(language, architecture):
    version = find_version(shipped.NAMES[language])
    assert version.parent == shipped.FOLDER / shipped.NAMES[language]
    assert read_settings(version).architecture.startswith(architecture)


def test_the_users_own_model_of_that_name_wins_but_another_folder_does_not():
    Path("news-en").mkdir()
    assert find_version("news-en").is_relative_to(shipped.FOLDER)
    Path("news-en/config.toml").touch()
    with pytest.raises(UserError, match="the run news-en has no export yet"):
        find_version("news-en")
    shutil.copytree(STORED / "1/gsm/saved_model/1", "news-en/3")
    assert find_version("news-en") == Path("news-en/3")


@pytest.mark.parametrize("model", ["./news-en", Path("news-en")])
def test_a_path_is_never_taken_for_a_name(model):
    with pytest.raises(UserError, match="no model at"):
        find_version(model)


def test_a_broken_installation_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "lost")
    with pytest.raises(UserError, match="news-en is missing; install tfsumm again"):
        find_version("news-en")


def test_fine_tuning_starts_from_a_name():
    with pytest.raises(UserError, match=r"news-en was trained with architecture=summarunner"):
        train("gsm", STORED / "pairs.jsonl", "run", init_from="news-en")


@pytest.mark.parametrize("name", shipped.NAMES.values())
def test_no_input_fails_any_signature(name):
    with tfsumm.load(name) as model:
        check_every_signature(model)


@pytest.mark.parametrize("typed", ["mine", "runs/mnie", "runs"])
def test_a_near_name_is_offered(typed):
    shutil.copytree(STORED / "2/gsm", "runs/mine")
    with pytest.raises(UserError, match=r"did you mean runs/mine\? Or give .* lead"):
        tfsumm.load(typed)
