"""What `train` and `export` refuse before any work, in one line."""

import json
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from tests.runs import finish, start, write_pairs
from tfsumm import UserError, architectures, export, train

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def in_a_folder_with_pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path / "pairs.jsonl", "en", 4)
    Path("broken.toml").write_text("epochs: 3")
    Path("other.toml").write_text('architecture = "summarunner"')


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set hiden_size=3", "unknown setting 'hiden_size'; did you mean hidden_size"),
        ("--set labels=soft", "labels is a setting of summarunner, but not of gsm"),
        ("--set lr=1", "did you mean learning_rate"),
        ("--init-from x --set embeddings=pairs.jsonl", "brings its own word vectors"),
        ("--set epochs=many", "epochs=many: Input should be a valid integer"),
        ("--set dropout=1", "dropout=1: Input should be less than 1"),
        ("--set learning_rate=nan", "learning_rate=nan"),
        ("--set hidden_size=7", "multiple of 2"),
        ("--set min_length=99", "min_length is over max_summary_tokens"),
        ("--set epochs", "write --set KEY=VALUE"),
        ("--set out=x", "out is not a setting"),
        ("--set embeddings=glove.txt", "no file glove.txt"),
        ("--config broken.toml", "broken.toml is not TOML"),
        ("--config other.toml", "other.toml is for summarunner"),
        ("--valid missing.csv", "missing.csv"),
        ("--init-from news_en", "did you mean news-en"),
        ("--init-from news-en", "to gsm; keep it, or leave out --init-from"),
        ("--set epochs=1 replicas=1", "replicas=1; .*its own --set"),
        ("--init-from nowhere", "no model at nowhere"),
        ("--out .", "holds other files"),
        ("--out pairs.jsonl", "holds other files"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(flags, message):
    with pytest.raises(UserError, match=message):
        train.main(f"gsm --train pairs.jsonl --out run {flags}".split())
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "arguments", ["train gsm --train pairs.jsonl --out run --set a=1", "export run x"]
)
def test_a_mistake_exits_2_without_importing_tensorflow(arguments):
    code, output, messages = finish(
        start(arguments.split(), "import sys; sys.modules['tensorflow'] = None")
    )
    assert (code, output, messages.count("\n")) == (2, "", 1)


def test_two_processes_cannot_write_one_run():
    Path("run").mkdir()
    with FileLock("run/.lock"), pytest.raises(UserError, match="another process is training"):
        train.train("gsm", "pairs.jsonl", "run")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"architecture": "summarunner"}, "architecture=gsm, which cannot change to summarunner"),
        ({"hidden_size": 16}, "hidden_size=4, which cannot change to 16"),
        ({"preset": "paper"}, "preset=small"),
        ({"train": "pairs.jsonl"}, "other data"),
        ({"init_from": STORED / "1/summarunner"}, "did not start from"),
    ],
)
def test_resuming_with_another_setting_or_other_data_is_refused(changes, message):
    shutil.copytree(STORED / "1/gsm", "run")
    arguments = {"architecture": "gsm", "train": STORED / "pairs.jsonl", "out": "run"}
    with pytest.raises(UserError, match=message):
        train.train(**arguments | changes)
    assert Path("run/config.toml").read_text() == (STORED / "1/gsm/config.toml").read_text()


def test_a_newer_format_and_a_damaged_checkpoint_are_named():
    shutil.copytree(STORED / "1/gsm", "run")
    Path("run/checkpoints/best.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(UserError, match=r"best\.npz is damaged"):
        export.export("run", "models")
    Path("run/run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer tfsumm"):
        export.export("run", "models")


def test_the_paper_presets_are_the_papers_settings():
    def paper(name):
        return architectures.settings_class(name).resolve({"architecture": name, "preset": "paper"})

    picker, writer = paper("summarunner"), paper("gsm")
    assert (picker.optimizer, picker.learning_rate, picker.batch_size) == ("adadelta", 1, 64)
    assert (picker.embedding_size, picker.hidden_size, picker.vocabulary_size) == (
        100,
        200,
        150_000,
    )
    assert (picker.max_sentences, picker.max_sentence_tokens, picker.cell) == (100, 50, "gru")
    assert (writer.optimizer, writer.learning_rate, writer.sampling) == ("adam", 0.001, 0.1)
    assert (writer.scaled_match, writer.by_characters, writer.beam_size) == (False, True, 10)


@pytest.mark.parametrize("name", architectures.PACKAGES)
def test_the_manual_lists_every_setting(name):
    manual = (STORED.parents[1] / "docs/settings.md").read_text()
    assert [
        key for key in architectures.settings_class(name).model_fields if f"`{key}`" not in manual
    ] == []
