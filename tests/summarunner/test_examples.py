import pytest

from tests.training.preparing import first_batch
from tfsumm.corpus.records import Record

TEXT = "Rain fell. The bridge was closed on Monday. Cats slept. Repairs will take a month."
SUMMARY = "Bridge closed Monday.\nRepairs take a month."


def test_labels_are_the_greedy_choice(tmp_path):
    batch, keys = first_batch("summarunner", [Record("1", TEXT, (SUMMARY,))], tmp_path)
    assert batch["labels"].tolist() == [[0, 1, 0, 1]]
    assert [keys[i] for i in batch["words"][0, 2] if i] == ["cats", "slept", "."]


@pytest.mark.parametrize("references", [(), (SUMMARY,)])
def test_given_sentences_and_labels_are_used_as_given(tmp_path, references):
    text = "Rain fell. Cats slept.\n\n\u200b\n\nThe bridge was closed\n\non Monday."
    batch, keys = first_batch(
        "summarunner", [Record("1", text, references, labels=(1, 1, 0, 1))], tmp_path
    )
    assert batch["labels"].tolist() == [[1, 0, 1]]
    assert [keys[i] for i in batch["words"][0, :, 0]] == ["rain", "the", "on"]


def test_training_reads_only_the_leading_sentences_and_tokens(tmp_path):
    records = [Record("1", TEXT, (SUMMARY,))]
    batch, _ = first_batch("summarunner", records, tmp_path, max_sentences=2, max_sentence_tokens=4)
    assert (batch["words"] > 0).sum(2).tolist() == [[3, 4]]
    assert batch["labels"].tolist() == [[0, 1]]
