import os

import numpy as np
import pytest

from tests.runs import write_pairs
from tests.training.preparing import prepared
from tfsumm import UserError
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.records import Record
from tfsumm.training import cache, runner
from tfsumm.training.corpus import describe
from tfsumm.training.job import Job
from tfsumm.training.run_folder import RunFolder


def records(*pairs):
    return [Record("", text, (summary,) if summary else ()) for text, summary in pairs]


def test_the_report_counts_what_was_found(tmp_path):
    train = records(
        ("a b c", "a"), ("a b c d e f g h", "b c"), ("", "a"), ("a", ""), ("a " * 600_000, "a")
    )
    batches, vocabulary = prepared(
        "gsm", train, records(("a b c", "z")), tmp_path, max_source_tokens=5
    )
    facts, limits = batches.corpus.facts(vocabulary), batches.recipe.example_settings()
    assert describe(facts, vocabulary, limits).splitlines() == [
        "pairs: 2 for training, 1 for validation; 3 skipped (an empty side, or a text over 1 MiB)",
        "text length as read: median 4, most 5 tokens",
        "summary length as read: median 2, most 2 tokens",
        "cut to fit max_source_tokens=5, max_summary_tokens=50: 1 training pairs",
        "vocabulary: 10 tokens; coverage 100.0% of training, 75.0% of validation",
        "texts shared between training and validation: 1",
    ]


@pytest.mark.parametrize("architecture", ["summarunner", "gsm"])
@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "no training pair"),
        ([("a text", "")], "no training pair"),
        ([("a", "b")] * 2, "too few"),
    ],
)
def test_a_corpus_without_enough_pairs_is_refused(tmp_path, architecture, pairs, message):
    with pytest.raises(UserError, match=message):
        prepared(architecture, records(*pairs), [], tmp_path)


def test_a_token_is_spelled_as_it_is_inside_a_sentence(tmp_path):
    train = records(("The man saw Paris. The end of the iPad，", "The iPad"))
    _, vocabulary = prepared("gsm", train, train, tmp_path)
    assert {"the", "Paris", "iPad", "，"} <= set(vocabulary.spellings)


def test_an_epoch_has_each_pair_once_in_buckets_and_no_held_out_text(tmp_path):
    texts = [f"{number} " + "word " * (number % 97) for number in range(400)] * 2
    batches, _ = prepared(
        "gsm", records(*((text, "word") for text in texts)), [], tmp_path, batch_size=32
    )
    corpus, plan = batches.corpus, batches.plan(0)
    assert len(corpus.valid) == 40
    assert not {texts[row] for row in corpus.valid} & {texts[row] for row in corpus.train}
    assert sorted(np.concatenate(plan)) == corpus.train.tolist()
    assert max(np.ptp(corpus.lengths["text"][rows]) for rows in plan) < 24
    assert not np.array_equal(np.concatenate(plan), np.concatenate(batches.plan(1)))


def test_the_cache_serves_the_same_job_and_never_a_changed_one(tmp_path, monkeypatch):
    pairs = write_pairs(tmp_path / "pairs.jsonl", "en", 20)
    calls = []
    prepare = runner.prepare
    monkeypatch.setattr(runner, "prepare", lambda *arguments: calls.append(prepare(*arguments)))

    def prepares(options=DEFAULTS, **given):
        job, before = Job([pairs], [], options, RunFolder(tmp_path / "run"), None), len(calls)
        runner.prepared_corpus(job, job.settings({"architecture": "gsm", **given}))
        return len(calls) > before

    assert prepares()
    assert not prepares(seed=5, hidden_size=6, vocabulary_size=20)
    assert prepares(max_source_tokens=9)
    assert prepares(ReadOptions(text_column="summary", summary_column="text"))
    stamp = pairs.stat()
    pairs.write_text(pairs.read_text().replace("the", "teh", 1))
    os.utime(pairs, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert prepares()


def test_the_cache_keeps_only_its_latest_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("TFSUMM_CACHE", str(tmp_path))
    folders = []
    for number in range(cache.KEPT_ENTRIES + 2):
        folders.append(cache.cached(str(number), lambda folder: None))
        os.utime(folders[-1], (number, number))
    assert [folder.exists() for folder in folders] == [False] * 2 + [True] * cache.KEPT_ENTRIES
