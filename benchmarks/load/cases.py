"""The requests that are sent, and the answer that each must get."""

import random
import sys
from typing import NamedTuple

import tfsumm
from tfsumm import shipped
from tfsumm.corpus.sample import generate
from tfsumm.summarizer import MAX_TEXT_BYTES

TEXTS = {"en": 300, "zh": 100}
BAD_TEXTS = {
    "empty": (b"", "empty"),
    "huge": (b"many words " * (MAX_TEXT_BYTES // 10), "too_long"),
    "invalid UTF-8": (b"The caf\xe9 has closed.", "invalid_utf8"),
    "control characters": (bytes(range(32)) * 4, "empty"),
    "one endless word": (b"x" * 100_000, "unknown_language"),
}


class Case(NamedTuple):
    kind: str
    model: str
    signature: str
    text: bytes
    options: dict[str, int]
    expected: tuple[str, str]
    """The summary and the status."""


def make_cases() -> tuple[list[Case], list[Case]]:
    """The good requests, with the answers that the models give in this process, and the bad."""
    good, bad = [], []
    for language, name in shipped.NAMES.items():
        texts = [item["text"].encode() for item in generate(language, TEXTS[language], seed=3)]
        with tfsumm.load(shipped.FOLDER / name) as model:
            summaries = model.summarize(texts)
            signature, options = model.description["signature"], model.description["defaults"]
        if not all(summary.text for summary in summaries):
            sys.exit(f"{name} refused a good text, so this would not test the model")
        for text, summary in zip(texts, summaries, strict=True):
            good.append(Case(name, name, signature, text, options, (summary.text, summary.status)))
        for kind, (text, status) in BAD_TEXTS.items():
            bad.append(Case(kind, name, signature, text, options, ("", status)))
        negative = dict.fromkeys(options, -1)
        bad.append(Case("bad option", name, signature, texts[0], negative, ("", "bad_option")))
    random.Random(0).shuffle(good)
    return good, bad
