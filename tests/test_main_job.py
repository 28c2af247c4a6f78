"""Both models trained on the sample, exported, and called in every way that users call them."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import tfsumm
from scripts.check_runtime import differences
from tests.any_input import check_every_signature
from tests.runs import finish, metrics, start, write_pairs
from tests.servable import check_servable
from tfsumm import UserError
from tfsumm.corpus.sample import generate
from tfsumm.inference.server import Server
from tfsumm.summarunner.classifier import Terms
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.train import train

ENGLISH = [item["text"] for item in generate("en", 12, 9)]
CHINESE = [item["text"] for item in generate("zh", 12, 9)]
RUSSIAN = "Сегодня утром в городе открыли новый мост через реку."
SMALL = {"embedding_size": 32, "hidden_size": 32, "batch_size": 16, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


def trained(folder, architecture, language, target, **settings):
    pairs = write_pairs(folder / f"{architecture}.jsonl", language, 800, target=target)
    result = train(architecture, [pairs], folder / architecture, **settings, **SMALL)
    model = tfsumm.load(folder / architecture)
    model.result = result
    return model


@pytest.fixture(scope="module")
def picker(folder):
    with trained(folder, "summarunner", "zh", "summary", max_steps=150) as model:
        yield model


@pytest.fixture(scope="module")
def writer(folder):
    with trained(folder, "gsm", "en", "headline", max_steps=500, replicas=1) as model:
        yield model


@pytest.fixture(params=["picker", "writer"])
def model(request):
    """With `texts` in its language. The demo has the languages the other way round."""
    model = request.getfixturevalue(request.param)
    model.texts = CHINESE if request.param == "picker" else ENGLISH
    return model


def call(model, signature, texts, **options):
    encoded = [text if isinstance(text, bytes) else text.encode() for text in texts]
    inputs = {name: np.resize(np.int32(value), len(texts)) for name, value in options.items()}
    return model.backend.predict(signature, {"text": np.array(encoded, object), **inputs})


def test_learns_to_beat_lead(model):
    ours, lead = model.result.scores
    assert (lead.system, ours.count) == ("lead", 40)
    assert ours.rouge1 > lead.rouge1 + 15


def test_the_run_folder_holds_settings_metrics_and_logs(folder, picker):
    run = folder / "summarunner"
    assert picker.result.export == run / "saved_model/1"
    assert "hidden_size = 32" in (run / "config.toml").read_text()
    lines = metrics(run)
    assert np.diff([0] + [line["step"] for line in lines]).max() <= 10
    assert lines[-1]["step"] == 150
    assert lines[-1]["loss"] < lines[0]["loss"]
    assert all(line["examples_per_second"] > 0 for line in lines)
    assert b"validation_loss" in next(run.glob("tensorboard/events*")).read_bytes()


def test_copies_names_that_it_has_never_seen(writer):
    known = Vocabulary.load(writer.result.export / "assets.extra/vocabulary.json").keys
    items = list(generate("en", 60, 77))
    copied = [
        name in summary.text
        for item, summary in zip(items, writer.summarize(i["text"] for i in items), strict=True)
        for name in re.findall("[A-Z][a-z]+", item["headline"])
        if name.lower() not in known
    ]
    assert len(copied) > 30
    assert np.mean(copied) > 0.8


def test_writes_no_number_that_the_source_lacks(writer):
    texts = [re.sub(r"\d+(\.\d+)?", "many", text) for text in ENGLISH]
    assert any(re.search(r"\d", summary.text) for summary in writer.summarize(ENGLISH))
    assert not re.search(
        rb"\d",
        b"".join(
            call(writer, "beam_search", texts, beam_size=16, min_length=1, max_length=30)[
                "summaries"
            ].flat
        ),
    )


def test_every_refusal_stays_in_its_own_row(model):
    cases = [
        (model.texts[0], "ok"),
        ("", "empty"),
        (" \n…!", "empty"),
        (b"word " * 300_000, "too_long"),
        (b"caf\xe9 " + model.texts[0].encode(), "invalid_utf8"),
        ("half a pair: \ud83d", "invalid_utf8"),
        (RUSSIAN, "unknown_language"),
        (model.texts[1], "ok"),
    ]
    summaries = model.summarize([text for text, _ in cases])
    assert [summary.status for summary in summaries] == [status for _, status in cases]
    assert [bool(summary.text) for summary in summaries] == [status == "ok" for _, status in cases]
    assert summaries[-1] == model.summarize(model.texts[1])
    assert model.summarize([]) == []
    assert call(model, "serving_default", [])["summary"].shape == (0,)


def test_options_out_of_range_are_refused_row_by_row(picker, writer):
    reply = call(picker, "extract", CHINESE[:3], max_sentences=[-1, 1, 1], max_words=[0, -1, 0])
    assert reply["status"].tolist() == [b"bad_option", b"bad_option", b"ok"]
    assert [bool(text) for text in reply["summary"]] == [False, False, True]
    limits = [
        (0, 1, 9),
        (17, 1, 9),
        (2**31 - 1, 1, 9),
        (2, -1, 9),
        (2, 5, 4),
        (2, 0, 0),
        (2, 1, 257),
        (2, 0, 256),
    ]
    beams, least, most = zip(*limits, strict=True)
    reply = call(
        writer, "beam_search", ENGLISH[:8], beam_size=beams, min_length=least, max_length=most
    )
    assert reply["status"].tolist() == [b"bad_option"] * 7 + [b"ok"]
    assert (reply["summaries"] != b"").tolist() == [[False, False]] * 7 + [[True, True]]
    assert np.isfinite(reply["scores"]).all()
    with pytest.raises(UserError, match="cannot summarize a dict"):
        picker.summarize({"text": "A record, not a text."})
    with pytest.raises(UserError, match="no option beam"):
        picker.summarize("text", beam=2)


def test_what_does_not_fit_is_cut_and_marked(picker, writer):
    cut = picker.summarize(CHINESE[0], words=3)
    assert (cut.status, cut.text in CHINESE[0], 3 <= len(cut.text) <= 6) == (
        "truncated",
        True,
        True,
    )
    long = writer.summarize([" ".join(ENGLISH), " ".join(ENGLISH[:6]), "the town " * 500])
    assert [summary.status for summary in long] == ["truncated"] * 3
    assert long[0].text == long[1].text != ""
    assert long[2].text


def test_neighbours_change_nothing(model):
    texts = [*model.texts, " ".join(model.texts * 9), model.texts[0][:40]]
    together = call(model, "serving_default", texts)["summary"]
    assert [text.decode() for text in together] == [model.summarize(text).text for text in texts]


def test_beams_come_best_first_and_a_default_gives_way_to_an_option(writer):
    reply = call(writer, "beam_search", ENGLISH[:2], beam_size=[4, 2], min_length=1, max_length=30)
    assert (reply["summaries"] != b"").sum(1).tolist() == [4, 2]
    assert (np.diff(reply["scores"]) <= 0).all()
    assert len(writer.summarize(ENGLISH[0], max_length=2).text.split()) <= 2
    assert len(writer.summarize(ENGLISH[0], min_length=60).text.split()) > 30


def test_the_terms_sum_to_the_logit_and_the_selected_are_the_summary(picker):
    texts = [CHINESE[0], "", "".join(CHINESE)]
    reply = call(picker, "explain", texts)
    present = reply["sentences"] != b""
    assert present.sum(1).tolist() == [len(re.findall("[。！？]", text)) for text in texts]
    logits = sum(reply[term] for term in Terms._fields)
    np.testing.assert_allclose(reply["probability"], present / (1 + np.exp(-logits)), atol=1e-6)
    for text, sentences, selected in zip(texts, reply["sentences"], reply["selected"], strict=True):
        assert b"\n".join(sentences[selected]).decode() == picker.summarize(text).text


def test_every_sentence_of_a_long_document_is_a_candidate_but_no_copy(picker):
    text = "".join(f"公司第{number}天开门。" for number in range(300))
    assert picker.summarize(text * 2, sentences=1000).text.replace("\n", "").count("。") == 300


def test_no_input_fails_any_signature(model):
    check_every_signature(model)


def test_gives_the_same_over_grpc(folder, picker, writer):
    with Server(folder, port=0) as server:
        for name, local, texts in (("summarunner", picker, CHINESE), ("gsm", writer, ENGLISH)):
            texts, options = [*texts * 6, b"\xff"], {local.options[0]: 2}
            with tfsumm.load(server.addresses[name]) as remote:
                assert remote.summarize(texts, **options) == local.summarize(texts, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="loads TensorFlow's Linux libraries")
def test_every_signature_runs_in_the_cpp_loader_from_a_moved_folder(model, tmp_path):
    moved = shutil.copytree(model.result.export, tmp_path / "1")
    shutil.rmtree(moved / "assets.extra")
    assert list(differences(model.backend, moved, sys.executable, [*model.texts[:2], ""])) == []


def test_uses_only_ops_that_tf_serving_has_and_every_tensor_can_be_batched(model):
    check_servable(model.result.export, model.backend.signatures)


def test_the_command_prints_the_summary_and_nothing_else(folder, writer):
    process = start(["summarize", "--model", str(folder / "gsm")], stdin=subprocess.PIPE)
    output, messages = process.communicate(ENGLISH[0])
    assert (process.returncode, output, messages) == (0, f"{writer.summarize(ENGLISH[0])}\n", "")


def test_a_damaged_export_gets_one_line(picker, tmp_path):
    damaged = shutil.copytree(picker.result.export, tmp_path / "1")
    next(damaged.glob("variables/*.data*")).write_bytes(b"cut short")
    (tmp_path / "text.txt").write_text("A text.")
    code, _, messages = finish(
        start(["summarize", f"--model={damaged}", str(tmp_path / "text.txt")])
    )
    assert (code, messages.count("\n"), "cannot load" in messages) == (2, 1, True)
