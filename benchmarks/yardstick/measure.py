"""Times the PyTorch yardsticks on a JSONL corpus and prints items per second as JSON.

    python measure.py summarunner CORPUS.jsonl.gz [--embedding 100 --hidden 200 --vocabulary 150000]
    python measure.py gsm CORPUS.jsonl.gz [--embedding 256 --hidden 256 --vocabulary 5000]

Weights are random: the work does not depend on them. Inference is raw text in, text out.
GSM decodes exactly 20 tokens with a beam of 5. SummaRuNNer reports the faster of its padded
and packed forms. Training covers forward, backward, clipping and the optimizer's update.
"""

import argparse
import gzip
import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from gsm import END, GSM, UNKNOWN, pad
from summarunner import SummaRuNNer, split_sentences, split_words

Pair = dict[str, str]


def rate(work: Callable[[Any], object], items: Sequence[Any], batch: int, seconds: float) -> float:
    batches = [items[i : i + batch] for i in range(0, len(items) - batch + 1, batch)]
    work(batches[-1])
    count, start = 0, time.perf_counter()
    for chunk in itertools.cycle(batches):
        work(chunk)
        count += batch
        if time.perf_counter() - start > seconds:
            break
    return round(count / (time.perf_counter() - start), 1)


def index(tokens: Iterable[str], size: int) -> dict[str, int]:
    return {token: i for i, (token, _) in enumerate(Counter(tokens).most_common(size - 4), 4)}


def update(model: torch.nn.Module, optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
    optimizer.step()


def time_summarunner(pairs: list[Pair], args: argparse.Namespace) -> dict[str, float]:
    texts = [pair["text"] for pair in pairs]
    ids = index(
        (w for t in texts for s in split_sentences(t) for w in split_words(s)), args.vocabulary
    )
    model = SummaRuNNer(args.vocabulary, args.embedding, args.hidden, packed=True)
    optimizer = torch.optim.Adadelta(model.parameters())

    def encode(sentences: list[str]) -> list[list[int]]:
        return [[ids.get(word, UNKNOWN) for word in split_words(s)] for s in sentences]

    @torch.inference_mode()
    def summarize(batch: list[str]) -> list[str]:
        documents = [split_sentences(text) for text in batch]
        logits, mask = model([encode(document) for document in documents])
        ranks = logits.masked_fill(~mask, -1e9).argsort(1, descending=True).tolist()
        return [
            " ".join(document[i] for i in sorted(rank[: min(3, len(document))]))
            for document, rank in zip(documents, ranks, strict=True)
        ]

    def train(batch: list[list[list[int]]]) -> None:
        logits, mask = model(batch)
        labels = (torch.rand(int(mask.sum())) < 0.1).float()
        update(
            model,
            optimizer,
            torch.nn.functional.binary_cross_entropy_with_logits(logits[mask], labels),
        )

    def best(work: Callable[[Any], object], items: Sequence[Any], batch: int) -> float:
        rates = []
        for model.packed in (True, False):
            rates.append(rate(work, items, batch, args.seconds))
        return max(rates)

    encoded = [encode(split_sentences(text)) for text in texts]
    jobs = {
        "one": (summarize, texts, 1),
        "batch": (summarize, texts, 32),
        "train": (train, encoded, 64),
    }
    return {job: best(*jobs[job]) for job in args.jobs}


def time_gsm(pairs: list[Pair], args: argparse.Namespace) -> dict[str, float]:
    ids = index((c for pair in pairs for c in pair["text"]), args.vocabulary)
    names = {i: c for c, i in ids.items()}
    model = GSM(args.vocabulary, args.embedding, args.hidden)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def encode(text: str) -> list[int]:
        return [ids.get(c, UNKNOWN) for c in text if not c.isspace()]

    @torch.inference_mode()
    def summarize(batch: list[Pair]) -> list[str]:
        rows = model.beam_search(pad([encode(pair["text"]) for pair in batch]), 5, 20, 20)
        return ["".join(names.get(i, "") for i in row) for row in rows.tolist()]

    def train(batch: list[tuple[list[int], list[int]]]) -> None:
        update(model, optimizer, model.loss(pad([s for s, _ in batch]), pad([t for _, t in batch])))

    encoded = [(encode(pair["text"]), [*encode(pair["summary"]), END]) for pair in pairs]
    jobs = {
        "one": (summarize, pairs, 1),
        "batch": (summarize, pairs, 32),
        "train": (train, encoded, 64),
    }
    return {job: rate(*jobs[job], args.seconds) for job in args.jobs}


def main() -> None:
    models = {
        "summarunner": (time_summarunner, 100, 200, 150_000),
        "gsm": (time_gsm, 256, 256, 5000),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", choices=models)
    parser.add_argument("corpus")
    parser.add_argument("--embedding", type=int)
    parser.add_argument("--hidden", type=int)
    parser.add_argument("--vocabulary", type=int)
    parser.add_argument("--seconds", type=float, default=8.0, help="per figure")
    parser.add_argument("--jobs", nargs="+", default=["one", "batch", "train"])
    args = parser.parse_args()
    measure, embedding, hidden, vocabulary = models[args.model]
    args.embedding, args.hidden = args.embedding or embedding, args.hidden or hidden
    args.vocabulary = args.vocabulary or vocabulary
    with gzip.open(args.corpus, "rt", encoding="utf-8") as lines:
        pairs = [json.loads(line) for line in itertools.islice(lines, 1024)]
    print(json.dumps(measure(pairs, args)))


if __name__ == "__main__":
    main()
