"""Explanations from real exports, in Python, over gRPC and from the command."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import tfsumm
from tfsumm import Status, UserError, shipped
from tfsumm.explanations import layout
from tfsumm.inference.served_model import REQUEST_BYTES, cut_into_requests
from tfsumm.inference.server import Server
from tfsumm.summarize import main, summarize

ROOT = Path(__file__).parents[2]
ARTICLE, POST = (ROOT / "docs/examples" / name for name in ("article.txt", "post.txt"))
ENGLISH, CHINESE = (path.read_text("utf-8") for path in (ARTICLE, POST))


@pytest.fixture(scope="module")
def models():
    with tfsumm.load("news-en") as news, tfsumm.load("headline-zh") as headliner:
        yield {"news-en": news, "headline-zh": headliner, "lead": tfsumm.load("lead")}


def plain(summaries):
    return [(summary.text, summary.status) for summary in summaries]


@pytest.mark.parametrize("name", ["news-en", "lead"])
@pytest.mark.parametrize("options", [{}, {"sentences": 1}, {"words": 70}, {"words": 2}])
def test_the_marked_sentences_are_the_summary_that_was_asked_for(models, name, options):
    texts = [ENGLISH, "", "The boat left. The boat left. It was late.", b"\xff"]
    explanations = models[name].explain(texts, **options)
    assert plain(explanations) == plain(models[name].summarize(texts, **options))
    for explanation in explanations[::2]:
        marked = "\n".join(one.text for one in explanation.sentences if one.selected)
        assert marked.startswith(explanation.text)
        assert (marked == explanation.text) == (explanation.status == Status.OK)
        assert ("salience" in str(explanation)) == (name == "news-en")
        assert ("Salience" in explanation.html()) == (name == "news-en")


def test_the_terms_give_the_probability(models):
    sentences = models["news-en"].explain(ENGLISH).sentences
    assert " ".join(sentence.text for sentence in sentences) == " ".join(ENGLISH.split())
    for sentence in sentences:
        logit = sum(layout.terms(sentence)) + sentence.bias
        assert sentence.probability == pytest.approx(1 / (1 + math.exp(-logit)), abs=1e-5)


def test_a_headlines_explanation_is_of_the_headline_that_is_served(models):
    texts = [CHINESE, "?", "苹果发布 iPhone 15 Pro，售价 7999 元起。", CHINESE.strip() * 9]
    explanations = models["headline-zh"].explain(texts)
    assert plain(explanations) == plain(models["headline-zh"].summarize(texts))
    assert explanations.pop(1).as_dict() is None
    for one in explanations:
        assert "".join(layout.spaced(one.summary_tokens, one.text)).strip() == one.text
        assert one.source.startswith("".join(layout.spaced(one.source_tokens, one.source)))
        np.testing.assert_allclose(one.attention.sum(1), np.ones(len(one.summary_tokens)), 1e-4)
        np.testing.assert_allclose(one.match.sum(1), np.ones(len(one.source_tokens)), 1e-4)
    assert "read only the first" in str(explanations[-1])


def test_over_grpc_it_is_the_same(models):
    with Server(shipped.FOLDER, port=0) as server:
        for name, text in [("news-en", ENGLISH), ("headline-zh", CHINESE)]:
            with tfsumm.load(server.addresses[name]) as remote:
                assert remote.explain(text).html() == models[name].explain(text).html()


def test_what_cannot_be_explained_is_refused(models):
    with pytest.raises(UserError, match=r"default search .* leave out beam"):
        models["headline-zh"].explain(CHINESE, beam=2)
    old = tfsumm.load(ROOT / "tests/stored/1/gsm")
    with old, pytest.raises(UserError, match="export its run again"):
        old.explain(ENGLISH)


def test_short_texts_are_not_padded_to_a_huge_one():
    texts = [b"a"] * 30 + [b"a" * (REQUEST_BYTES // 2)]
    assert [len(rows) for rows in cut_into_requests(texts, 1)] == [2, 29]


@pytest.fixture
def mixed(models, monkeypatch, tmp_path):
    for model in models.values():
        monkeypatch.setattr(model, "close", lambda: None)
    monkeypatch.setattr(tfsumm, "load", models.get)
    monkeypatch.chdir(tmp_path)
    lines = (json.dumps({"text": text}) + "\n" for text in (CHINESE, "?", ENGLISH))
    Path("a.jsonl").write_text("".join(lines))
    return "a.jsonl"


def test_the_command_explains_each_record_under_its_name(mixed, capsys):
    assert main([mixed, "--explain", "--sentences", "2", "--html", "a.html"]) == 1
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    for text in (shown, Path("a.html").read_text("utf-8")):
        marks = ["a.jsonl:1", "Self-match", "a.jsonl:2", "No summary", "a.jsonl:3", "2 of 9"]
        assert sorted(marks, key=text.index) == marks


def test_json_gains_the_numbers_only_with_explain(mixed, capsys):
    def lines(*flags):
        main([mixed, "--json", *flags])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    explained = lines("--explain")
    headline, nothing, picks = (line.pop("explanation") for line in explained)
    assert explained == lines() == lines("--html", "a.html")
    assert np.shape(headline["match"]) == (len(headline["source_tokens"]),) * 2
    assert (nothing, sum(one["selected"] for one in picks["sentences"])) == (None, 3)


def test_the_function_writes_a_table_and_a_page_at_once(mixed):
    explanations = summarize(mixed, output="out.jsonl", html="a.html")
    rows = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    assert [row["summary"] for row in rows] == [one.text for one in explanations]
    assert Path("a.html").read_text("utf-8").endswith("</html>\n")


def test_a_failure_leaves_the_old_page(mixed, monkeypatch):
    monkeypatch.setattr("tfsumm.summarize.CHUNK_RECORDS", 1)
    Path("a.html").write_text("old")
    Path("b.jsonl").write_text('{"text": "a"}\n{broken\n')
    with pytest.raises(UserError, match=r"b\.jsonl:2"):
        main([mixed, "b.jsonl", "--html", "a.html"])
    assert Path("a.html").read_text() == "old"
    assert len(list(Path().iterdir())) == 3
