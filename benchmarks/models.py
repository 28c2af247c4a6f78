"""Both models beside the PyTorch yardstick: `python -m benchmarks.models`."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from benchmarks.arithmetic import operations_a_second, operations_a_text
from benchmarks.common import (
    SUBJECTS,
    Subject,
    command,
    in_fresh_process,
    python_rates,
    rate,
    scratch,
    training_rate,
)

JOBS = ("One request at a time", "A list of 256", "Training")


def yardstick_rates(subject: Subject, vocabulary: int) -> list[float]:
    script = Path(__file__).with_name("yardstick") / "measure.py"
    sizes = {"embedding": subject.embedding, "hidden": subject.hidden, "vocabulary": vocabulary}
    flags = [f"--{name}={size}" for name, size in sizes.items()]
    output = subprocess.check_output([sys.executable, script, subject.name, subject.corpus, *flags])
    return [json.loads(output)[job] for job in ("one", "batch", "train")]


def sumy_rates(subject: Subject) -> dict[str, float]:
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.summarizers.text_rank import TextRankSummarizer

    from benchmarks.yardstick.summarunner import split_sentences, split_words

    # sumy's own tokenizer needs a download, and is slower than these two patterns.
    tokenizer = SimpleNamespace(to_sentences=split_sentences, to_words=split_words)
    rates = {}
    for name, summarizer in (("TextRank", TextRankSummarizer()), ("LexRank", LexRankSummarizer())):

        def work(texts: Sequence[str], summarizer: object = summarizer) -> None:
            summarizer(PlaintextParser(texts[0], tokenizer).document, 3)

        rates[name] = rate(work, subject.texts(), 1)
    return rates


def main() -> None:
    with scratch() as folder:
        limit = in_fresh_process(operations_a_second)
        print("| Model | Job | tfsumm, a second | PyTorch | Ratio | Of the limit |")
        print("| --- | --- | --- | --- | --- | --- |")
        sizes = {}
        for subject in SUBJECTS:
            run = folder / subject.name
            command(*subject.train_arguments(folder, subject.name, max_minutes=0.7))
            vocabulary = sizes[subject.name] = len(
                json.loads((run / "vocabulary.json").read_bytes())["keys"]
            )
            ours = (*in_fresh_process(python_rates, subject, run), training_rate(run))
            theirs = yardstick_rates(subject, vocabulary)
            inference, training = in_fresh_process(operations_a_text, subject, vocabulary)
            for job, own, other, work in zip(
                JOBS, ours, theirs, (inference, inference, training), strict=True
            ):
                figures = f"{own:.0f} | {other:.0f} | {own / other:.1f}x | {own * work / limit:.0%}"
                print(f"| {subject.name} | {job} | {figures} |", flush=True)
        print(f"\nThe limit: {limit / 1e9:.0f} GFLOP/s. Vocabularies: {sizes}.")
        for name, speed in in_fresh_process(sumy_rates, SUBJECTS[0]).items():
            print(f"sumy's {name}, one article at a time: {speed:.0f} a second")


if __name__ == "__main__":
    main()
