"""Every name that `train` takes is trained and exported, and answers as its kind does."""

import numpy as np
import pytest

import tfsumm
from tests.any_input import check_every_signature
from tests.runs import TINY, write_pairs
from tests.servable import check_servable
from tfsumm import architectures
from tfsumm.corpus.sample import generate
from tfsumm.train import train

TEXTS = [item["text"] for item in generate("zh", 3, 9)]
ATTENDS, COPIES = {"attention"}, {"attention", "copy_probability"}
VIEWS = {
    "rnn": set(),
    **dict.fromkeys(["rnn-context", "drgd"], ATTENDS),
    "srb": ATTENDS | {"gate"},
    **dict.fromkeys(["r-net", "cgu"], ATTENDS | {"match", "gate"}),
    **dict.fromkeys(["copynet", "uni-seq2seq", "seq2seq", "read-again"], COPIES),
    "seq2seq-gate": COPIES | {"gate"},
    "seq2seq-match": COPIES | {"match"},
    "gsm": COPIES | {"match", "gate"},
}


@pytest.fixture
def exported(tmp_path, no_trial):
    def export(name, target):
        pairs = write_pairs(tmp_path / "pairs.jsonl", "zh", 20, target=target)
        version = train(name, pairs, tmp_path / "run", max_steps=2, replicas=1, **TINY).export
        model = tfsumm.load(version)
        check_servable(version, model.backend.signatures)
        return model

    return export


@pytest.mark.parametrize("name", [*architectures.ABLATIONS, *architectures.RIVALS, "gsm"])
def test_an_abstractive_system_writes_and_explains_what_it_has(name, exported):
    with exported(name, "headline") as model:
        texts = np.array([TEXTS[0].encode(), b"", TEXTS[1][:20].encode()], object)
        reply = model.backend.predict("explain", {"text": texts})
        summaries = [summary.text for summary in model.summarize(list(texts))]
        assert model.explain(TEXTS[0]).html()
        check_every_signature(model, examples=12)
    assert reply.keys() - {"summary", "status", "source_tokens", "summary_tokens"} == VIEWS[name]
    assert [text.decode() for text in reply["summary"]] == summaries
    assert [bool(text) for text in summaries] == [True, False, True]
    assert b"".join(reply["source_tokens"][2]) == texts[2]
    if "attention" in reply:
        np.testing.assert_allclose(reply["attention"].sum(2), reply["summary_tokens"] != b"", 1e-4)
    if "match" in reply:
        np.testing.assert_allclose(reply["match"].sum(2), reply["source_tokens"] != b"", 1e-4)


def test_abstractive_training_exports_a_sentence_picker(exported):
    with exported("summarunner-abstractive", "summary") as model:
        assert model.backend.signatures.keys() >= {"extract", "explain"}
        lines = model.summarize(TEXTS[0], sentences=2).text.split("\n")
    assert [line in TEXTS[0] for line in lines] == [True, True]
