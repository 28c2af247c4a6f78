"""Every released format opens, whole. Never regenerate `tests/stored`: add to it."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import tfsumm
from tests.runs import checkpoint, metrics, write_pairs
from tfsumm import architectures
from tfsumm.export import export
from tfsumm.inference.card import NO_DATA, NO_SCORES
from tfsumm.inference.versions import CARD
from tfsumm.train import train
from tfsumm.training.parent import open_parent
from tfsumm.training.weights import named_weights

pytestmark = pytest.mark.usefixtures("no_trial")

STORED = Path(__file__).parents[1] / "stored"
TEXTS = [json.loads(line)["text"] for line in (STORED / "pairs.jsonl").read_text().splitlines()]
RUNS = [STORED / number / name for number in "12" for name in ("summarunner", "gsm")]
every_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")


def summaries(model):
    with tfsumm.load(model) as loaded:
        return [summary.text for summary in loaded.summarize(TEXTS)]


@every_run
def test_a_stored_export_and_a_new_one_of_its_run_answer_as_they_did(run, tmp_path):
    expected = json.loads((run.parent / "summaries.json").read_text())[run.name]
    assert summaries(run) == expected
    version = export(run, tmp_path)
    assert summaries(version) == expected
    card = json.loads((version / CARD).read_text())
    if run.parent.name == "1":
        assert (card["data"], card["validation"]) == (None, None)
        assert card["notes"] == [NO_DATA, NO_SCORES]
    else:
        stored = json.loads((run / "saved_model/1" / CARD).read_text())
        assert (card["data"], card["validation"]) == (stored["data"], stored["validation"])


def test_every_architecture_has_the_weights_that_its_stored_runs_hold():
    for name, shapes in json.loads((STORED / "2/weights.json").read_text()).items():
        sizes = {"architecture": name, "embedding_size": 6, "hidden_size": 8}
        recipe = architectures.recipe(architectures.settings_class(name).resolve(sizes))
        weights = named_weights(recipe.model(20, "float32"))
        assert {key: list(weight.shape) for key, weight in weights.items()} == shapes


@every_run
def test_a_stored_run_resumes(run, tmp_path, capsys):
    name, run = run.name, shutil.copytree(run, tmp_path / run.name)
    result = train(
        name, shutil.copy(STORED / "pairs.jsonl", tmp_path / "new.name.jsonl"), run, max_steps=42
    )
    assert result.export == run / "saved_model/2"
    assert "finished at step 42, on max_steps=42;" in capsys.readouterr().err
    assert [line["step"] for line in metrics(run)][-3:] == [40, 41, 42]
    assert train(name, STORED / "pairs.jsonl", run, max_steps=42).export == result.export


@pytest.mark.parametrize(("name", "source"), [("summarunner", "."), ("gsm", "saved_model/1")])
def test_fine_tuning_keeps_what_was_learned_and_grows_the_vocabulary(
    name, source, tmp_path, capsys
):
    pairs = write_pairs(tmp_path / "new.jsonl", "zh", 8)
    parent = open_parent(STORED / "1" / name).trained()
    train(
        name,
        pairs,
        tmp_path / "run",
        init_from=STORED / "1" / name / source,
        max_steps=1,
        learning_rate=1e-6,
        replicas=1,
    )
    assert re.search(r"which knows \d\.\d% of the training tokens", capsys.readouterr().err)
    child = open_parent(tmp_path / "run").trained()
    assert child.vocabulary.keys[: len(parent.vocabulary)] == parent.vocabulary.keys
    assert "。" in set(child.vocabulary.keys) - set(parent.vocabulary.keys)
    for key, old in parent.weights.items():
        corner = checkpoint(tmp_path / "run")[0][key][tuple(map(slice, old.shape))]
        np.testing.assert_allclose(corner, old, atol=1e-5)


def test_fine_tuning_that_only_does_harm_exports_the_weights_that_it_started_from(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    harmful = {"max_steps": 3, "learning_rate": 50, "warmup_steps": 0, "no_repeat_ngram": 3}
    train(
        "summarunner",
        STORED / "pairs.jsonl",
        "~/run",
        init_from=STORED / "1/summarunner",
        replicas=1,
        **harmful,
    )
    assert checkpoint(tmp_path / "run", "best")[1]["step"] == 0
    assert summaries("~/run") == summaries(STORED / "1/summarunner")


def test_fine_tuning_cannot_change_the_models_shape(tmp_path):
    with pytest.raises(tfsumm.UserError, match="hidden_size=4, which cannot change to 6"):
        train("gsm", STORED / "pairs.jsonl", tmp_path, init_from=STORED / "2/gsm", hidden_size=6)
