import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tfsumm import Status, Summarizer, Summary, UserError
from tfsumm.corpus.reading import read_records
from tfsumm.evaluate import evaluate, main
from tfsumm.evaluation import systems
from tfsumm.evaluation.measure import Measure
from tfsumm.evaluation.ranked import ranked_summary
from tfsumm.explanations.data import ExtractiveExplanation, ScoredSentence, Sentence

TEXT = "Rain fell hard. Roads were shut. Schools stayed open. Nobody was hurt."
PAIRS = [
    {"id": "a", "text": TEXT, "summary": "Rain fell hard."},
    {"id": "b", "text": TEXT, "summary": "Schools stayed open."},
]


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("pairs.jsonl", PAIRS)


def write(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def summaries(row):
    return [summary.text for _, summary in row.results]


def test_prints_a_table_or_json(capsys):
    assert main(["--model", "lead", "pairs.jsonl", "--model", "oracle"]) == 0
    assert capsys.readouterr().out == (
        "system    count  ROUGE-1  ROUGE-2  ROUGE-L\n"
        "lead          2    50.00    50.00    50.00\n"
        "oracle        2   100.00   100.00   100.00\n"
        "\n"
        "95% interval           ROUGE-1           ROUGE-2           ROUGE-L\n"
        "lead            0.00 to 100.00    0.00 to 100.00    0.00 to 100.00\n"
        "oracle        100.00 to 100.00  100.00 to 100.00  100.00 to 100.00\n"
        "\n"
        "against lead         ROUGE-1         ROUGE-2         ROUGE-L\n"
        "oracle        +50.00 p=1.000  +50.00 p=1.000  +50.00 p=1.000\n"
    )
    assert main(["--model", "lead", "pairs.jsonl", "--json", "--first", "1"]) == 0
    expected = {"system": "lead", "count": 1, "rouge1": 100, "rouge2": 100, "rougeL": 100}
    assert json.loads(capsys.readouterr().out) == expected | {
        "intervals": {name: [100, 100] for name in ("rouge1", "rouge2", "rougeL")},
        "measure": {
            "recall": False,
            "limit_bytes": None,
            "limit_words": None,
            "references": "best",
        },
    }


def test_predictions_get_a_paired_test_and_the_shares(capsys):
    written = write("p.jsonl", [{"summary": "Rain rain fell"}, {"summary": "40 schools"}])
    arguments = ["pairs.jsonl", "--model", "oracle", "--predictions", written, "--recall"]
    main([*arguments, "--json"])
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert "paired" not in first and "new_numbers" not in first
    assert (second["against"], second["rouge1"]) == ("oracle", 50)
    assert second["paired"]["rouge1"] == {
        "difference": -50,
        "interval": [-66.6667, -33.3333],
        "p": pytest.approx(0.5, abs=0.02),
    }
    assert second["repeated_ngrams"]["1"] == {"percent": 20, "part": 1, "whole": 5}
    assert second["new_numbers"] == {"percent": 100, "part": 1, "whole": 1}
    assert second["new_chinese_numerals"]["percent"] is None
    main(arguments)
    table = capsys.readouterr().out
    assert table.startswith("full-length recall\n")
    assert table.endswith(
        "repeated  1-grams  2-grams  3-grams  4-grams\n"
        "p.jsonl    20.00%    0.00%    0.00%        -\n"
        "\n"
        "not in the source       numbers  Chinese numerals\n"
        "p.jsonl            100.00% of 1                 -\n"
    )


@pytest.mark.parametrize(
    ("options", "expected", "rule"),
    [
        ({}, 100, "best"),
        ({"references": "average"}, 50, "average"),
        ({"recall": True}, 50, "average"),
        ({"recall": True, "references": "best"}, 100, "best"),
    ],
)
def test_says_how_several_references_were_scored(options, expected, rule, capsys):
    corpus = write("c.jsonl", [{"text": TEXT, "references": ["Rain fell", "Penguins swim"]}])
    (row,) = evaluate(corpus, predictions=write("p.jsonl", [{"summary": "rain fell"}]), **options)
    assert row.rouge1 == expected
    assert f"--references {rule}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"limit_bytes": 15}, 1),
        ({"limit_bytes": 16}, 2),
        ({"limit_words": 10}, 4),
        ({"limit_words": 99}, 4),
        ({"limit_words": 10, "sentences": 1}, 1),
    ],
)
def test_a_baseline_fills_the_limit_unless_told_otherwise(options, count):
    (row,) = evaluate("pairs.jsonl", "lead", first=1, **options)
    assert summaries(row)[0].splitlines() == re.split(r"(?<=\.) ", TEXT)[:count]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([Sentence("Copy.", False, 0.0), Sentence("Kept.", True, 0.5)], "Kept."),
        ([ScoredSentence(t, False, *[0] * 6, -900 + ord(t)) for t in "AB"], "B\nA"),
    ],
)
def test_only_a_baselines_zero_rules_a_sentence_out(sentences, expected):
    explanation = ExtractiveExplanation("", Status.OK, tuple(sentences))
    record = next(read_records("pairs.jsonl"))
    assert ranked_summary(explanation, record, Measure(limit_bytes=99)).text == expected


def test_a_model_fills_the_limit_by_falling_probability(request):
    stored = request.config.rootpath / "tests/stored"
    model, corpus = stored / "1/summarunner", stored / "pairs.jsonl"
    texts = np.array([record.text.encode() for record in read_records(corpus)], object)
    with systems.load(model) as loaded:
        reply = loaded.backend.predict("explain", {"text": texts})
    options = {"recall": True, "limit_bytes": 200}
    (row,) = evaluate(corpus, model, save_predictions="out", **options)
    places = []
    for summary, sentences, chances in zip(
        summaries(row), reply["sentences"], reply["probability"], strict=True
    ):
        lines = summary.encode().splitlines()
        assert len(b"".join(lines[:-1])) < 200 <= len(b"".join(lines))
        places.append([list(sentences).index(line) for line in lines])
        assert chances[places[-1]] == pytest.approx(-np.sort(-chances)[: len(lines)], abs=1e-5)
    assert any(each != sorted(each) for each in places)
    (saved,) = evaluate(corpus, predictions="out", **options)
    assert saved.scores.tolist() == row.scores.tolist()


def test_the_oracle_knows_where_the_cut_falls():
    text = "Early on that grey Monday schools shut. Schools open. Rain fell. Dogs bark."
    corpus = write("c.jsonl", [{"text": text, "summary": "rain fell monday schools shut"}])
    (row,) = evaluate(corpus, "oracle", recall=True, limit_words=5)
    assert (summaries(row), row.rouge1) == (["Rain fell.\nSchools open."], 60)


def test_a_refused_text_keeps_its_status_under_a_limit():
    corpus = write("c.jsonl", [{**PAIRS[0], "text": "?"}, PAIRS[0]])
    for row in evaluate(corpus, ["lead", "textrank", "oracle"], limit_words=3):
        assert (row.results[0][1], row.rouge1) == (Summary("", Status.EMPTY), 50)


@pytest.mark.parametrize(
    ("references", "count"),
    [
        (["One.", "One. Two.", "One."], 1),
        (["Rain fell. Roads shut."], 2),
        (["rain fell on the\nroads and fields"], 2),
        (["雨很大。路封了。"], 2),
        (["One. Two. Three. Four."], 3),
    ],
)
def test_a_baseline_is_as_long_as_the_median_reference(references, count):
    corpus = write("c.jsonl", [{"text": TEXT, "summary": each} for each in references])
    for row in evaluate(corpus, ["textrank", "lead"]):
        assert len(summaries(row)[0].splitlines()) == count


def test_the_oracle_follows_the_best_reference():
    records = [
        {"text": TEXT, "references": ["Rain is due all week", "Nobody was hurt"]},
        {"text": TEXT, "references": ["Penguins swim"]},
    ]
    (row,) = evaluate(write("c.jsonl", records), "oracle")
    assert (summaries(row), row.rouge1) == (["Nobody was hurt.", "Rain fell hard."], 50)


def test_options_go_to_the_models_that_take_them(monkeypatch):
    class Writer(Summarizer):
        options = ("beam",)

        def summarize_encoded(self, texts, options):
            return [Summary(str(options), Status.OK) for _ in texts]

    load = systems.load
    monkeypatch.setattr(systems, "load", lambda name: Writer() if name == "w" else load(name))
    lead, writer = evaluate("pairs.jsonl", ["lead", "w"], first=1, sentences=2, beam=3)
    assert summaries(lead) == ["Rain fell hard.\nRoads were shut."]
    assert summaries(writer) == ["{'beam': 3}"]


def test_a_missing_summary_scores_zero_and_saved_predictions_score_the_same(capsys):
    write(
        "c.jsonl", [PAIRS[0], {**PAIRS[1], "text": "?"}, {"id": "c", "text": TEXT, "summary": ""}]
    )
    for system in (["--model", "lead", "--save-predictions", "out"], ["--predictions", "out"]):
        assert main(["c.jsonl", "--json", *system]) == 1
        out, errors = capsys.readouterr()
        assert (json.loads(out)["count"], json.loads(out)["rouge1"]) == (2, 50)
        assert f"c.jsonl:2: empty: no summary from {system[1]}" in errors
        assert "c.jsonl:3: no reference" in errors
    with pytest.raises(UserError, match="also an input"):
        evaluate("c.jsonl", "lead", "out/lead.jsonl", save_predictions="out")


@pytest.mark.parametrize(
    ("corpus_ids", "ids", "message"),
    [
        ("ab", "ab", None),
        ("ab", [None, None], None),
        ("21", [None, None], None),
        ([None, None], "xy", None),
        ("ab", "ba", "p.jsonl:1 has the id b but c.jsonl:1 has a"),
        ("21", "12", "corpus's order"),
        ([None, None], "21", "corpus's order"),
        ("ab", "a", "1 predictions for 2 records"),
        ("ab", "abc", "3 predictions for 2 records"),
    ],
)
def test_predictions_must_line_up_with_the_corpus(corpus_ids, ids, message):
    def named(ids, **fields):
        return [fields | ({"id": each} if each else {}) for each in ids]

    corpus = write("c.jsonl", named(corpus_ids, text=TEXT, summary="Rain fell."))
    predictions = write("p.jsonl", named(ids, summary="rain fell"))
    if message is None:
        assert evaluate(corpus, predictions=predictions)[0].rouge2 == 100
        assert evaluate(corpus, predictions=predictions, first=1)[0].count == 1
    else:
        with pytest.raises(UserError, match=message):
            evaluate(corpus, predictions=predictions)


def test_warns_of_predictions_that_are_paragraphs(capsys):
    evaluate("pairs.jsonl", predictions=write("p.jsonl", [{"summary": TEXT}] * 2))
    assert "p.jsonl: sentences share a line" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pairs.jsonl", "nothing to score"),
        ("pairs.jsonl --model lead --first 0", "--first is 0"),
        ("pairs.jsonl --model lead --sentences 0", "--sentences is 0"),
        ("pairs.jsonl --model lead --limit-bytes 0", "--limit-bytes is 0"),
        ("pairs.jsonl --model lead --limit-bytes 9 --limit-words 9", "leave one out"),
        ("pairs.jsonl --model lead --beam 3", "has the option beam"),
        ("pairs.jsonl --model lead --model missing", "no model at missing"),
        ("pairs.jsonl --predictions pairs.jsonl --words 5", "need a --model"),
        ("bare.jsonl --model lead", "no record has a reference"),
    ],
)
def test_mistakes(arguments, message):
    write("bare.jsonl", [{"text": TEXT, "summary": ""}])
    with pytest.raises(UserError, match=message):
        main(arguments.split())


def test_a_model_among_the_files_is_not_read_as_text(request):
    run = request.config.rootpath / "tests/stored/2/gsm"
    with pytest.raises(UserError, match="gsm is a model, not text; put its own --model"):
        main(["pairs.jsonl", "--model", "lead", str(run)])


def test_scoring_predictions_needs_no_tensorflow(request, tmp_path):
    script = """if True:
        import sys
        from tfsumm.evaluate import evaluate
        assert "rouge_score" not in sys.modules
        assert evaluate(sys.argv[1], predictions=sys.argv[1])[0].rougeL == 100
        assert "tensorflow" not in sys.modules"""
    command = [sys.executable, "-c", script, tmp_path / "pairs.jsonl"]
    subprocess.run(command, check=True, cwd=request.config.rootpath)


@pytest.mark.parametrize(
    ("corpus", "system", "expected"),
    [
        ("cnndm", "see2017_pointer_gen_cov", (39.26, 17.23, 36.17)),
        ("cnndm", "see2017_baseline", (31.08, 11.77, 28.64)),
        ("lcsts", "first sentence", (25.12, 14.11, 21.26)),
        ("headlines-zh", "first sentence", (40.11, 31.64, 37.78)),
    ],
)
def test_reproduces_the_reference_scores(data, corpus, system, expected):
    test, predictions = (
        data / corpus / f"{name}.jsonl.gz" for name in ("test", f"outputs/{system}")
    )
    if system == "first sentence":
        # As it was cut for these scores; `lead` keeps closing quotes and stops at an ASCII "?".
        firsts = (re.match("[^。！？]*.?", record.text)[0] for record in read_records(test))
        predictions = write("first.jsonl", [{"summary": first} for first in firsts])
    (row,) = evaluate(test, predictions=predictions)
    assert (row.rouge1, row.rouge2, row.rougeL) == pytest.approx(expected, abs=0.05)
