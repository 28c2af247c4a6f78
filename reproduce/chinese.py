"""GSM, its ablations and its rivals, on the same examples for the same number of steps."""

from dataclasses import replace

import numpy as np

import tfsumm
from reproduce import tables
from reproduce.runs import Run, Workshop
from tfsumm.architectures import ABLATIONS, RIVALS
from tfsumm.evaluation.scores import NAMES, Difference, Row, paired_test
from tfsumm.evaluation.systems import score_models

TRAIN = ["headlines-zh/train*", *["lcsts/train*"] * 3]
VALID = ["lcsts/valid*", "headlines-zh/valid*"]
AS_IN_THE_PAPERS = {
    "no_repeat_ngram": 0,
    "no_stutter": False,
    "close_brackets": False,
    "copy_numbers": False,
}
SETTINGS = {
    "max_steps": 3000,
    "patience": 0,
    "embedding_size": 128,
    "hidden_size": 128,
    "embeddings": "word2vec",
    "batch_size": 64,
    "learning_rate": 0.003,
    "dropout": 0.1,
    **AS_IN_THE_PAPERS,
}
SYSTEMS = (*RIVALS, *ABLATIONS, "gsm")
TESTS = ("lcsts", "headlines-zh")
# On LCSTS. GSM's is CGU's plus the gains that its paper states; the ablations' are over seq2seq.
PUBLISHED = {
    "rnn": "21.5 / 8.9 / 18.6",
    "rnn-context": "29.9 / 17.4 / 27.2",
    "srb": "33.3 / 20.0 / 30.1",
    "copynet": "34.4 / 21.6 / 31.3",
    "drgd": "37.0 / 24.2 / 34.2",
    "cgu": "39.4 / 26.9 / 36.5",
    "read-again": "+0.8 / +0.3 / +0.8",
    "seq2seq-gate": "+3.2 / +3.0 / +2.7",
    "seq2seq-match": "+4.6 / +4.2 / +4.1",
    "gsm": "41.1 / 28.5 / 38.4",
}
# Each is a system that GSM's paper finds better than another.
CLAIMS = [
    ("seq2seq", "uni-seq2seq"),
    ("read-again", "seq2seq"),
    ("seq2seq-match", "read-again"),
    ("seq2seq-gate", "seq2seq"),
    ("seq2seq-match", "seq2seq"),
    ("gsm", "seq2seq-gate"),
    ("gsm", "seq2seq-match"),
    ("gsm", "seq2seq"),
    *(("gsm", rival) for rival in RIVALS),
]


def run(system: str, seed: int) -> Run:
    decoder = {} if system in RIVALS else {"track_copying": False}
    return Run(f"{system}-{seed}", system, TRAIN, VALID, SETTINGS | decoder | {"seed": seed})


def runs(workshop: Workshop) -> list[Run]:
    return [run(system, seed) for seed in range(workshop.seeds) for system in reversed(SYSTEMS)]


def over_seeds(rows: list[Row]) -> Row:
    """Each text's mean score, and all the summaries."""
    scores = np.mean([row.scores for row in rows], 0)
    results = [result for row in rows for result in row.results]
    return replace(
        rows[0], scores=scores, results=results, **dict(zip(NAMES, scores.mean(0), strict=True))
    )


def verdict(found: Difference) -> str:
    if found.p >= tables.SIGNIFICANT:
        return "noise"
    return "holds" if found.difference > 0 else "**reversed**"


def scores_table(rows: dict[str, Row], published: dict[str, str] | None) -> str:
    header = ["System", "ROUGE-1 / 2 / L", "±", "Repeated bigrams", "Numbers not in the source"]
    lines = []
    for name, row in rows.items():
        repeated, numbers = row.shares.repeated_ngrams[2], row.shares.new_numbers
        shares = [f"{repeated.percent or 0:.1f}%", f"{numbers.part:,} of {numbers.whole:,}"]
        theirs = [published.get(name, "")] if published else []
        lines.append([f"`{name}`", tables.rouge(row), tables.margins(row), *shares, *theirs])
    return tables.markdown(header + ["Published"] * bool(published), lines)


def diagonal_table(workshop: Workshop) -> str:
    """Whether the self-match matrix has collapsed to the identity."""
    texts, lines = [record.text for record in workshop.records("lcsts/valid*")[:100]], []
    for system in ("seq2seq-match", "gsm"):
        with tfsumm.load(workshop.folder(run(system, 0))) as model:
            matrices = [each.match for each in model.explain(texts) if each.text]
        lines.append([f"`{system}`", f"{np.mean([m.diagonal().mean() for m in matrices]):.1%}"])
    return tables.markdown(["System", "Weight on the diagonal"], lines)


def results(workshop: Workshop) -> dict[str, str]:
    found, scored = {}, {}
    for test in TESTS:
        records = workshop.records(f"{test}/test.*")
        rows = scored[test] = {
            row.system: row for row in score_models(["lead", "textrank"], records)
        }
        for system in SYSTEMS:
            folders = [workshop.folder(run(system, seed)) for seed in range(workshop.seeds)]
            rows[system] = over_seeds(score_models(folders, records))
        found[test] = scores_table(rows, PUBLISHED if test == "lcsts" else None)
    lines = []
    for better, worse in CLAIMS:
        gains = [paired_test(rows[better], rows[worse])["rouge1"] for rows in scored.values()]
        cells = [f"{tables.difference(gain)}: {verdict(gain)}" for gain in gains]
        lines.append([f"`{better}` beats `{worse}`", *cells])
    claims = tables.markdown(["The paper's claim", *(f"`{test}`" for test in TESTS)], lines)
    return found | {"claims": claims, "diagonal": diagonal_table(workshop)}
