"""Turns records into a folder of examples, in one streaming pass.

Each distinct spelling gets a number as it is first met. The vocabulary is chosen afterwards, so
its size and the validation split can change without another pass.
"""

import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from tfsumm.corpus.records import Record
from tfsumm.evaluation.tokens import characters, tokenizer_for
from tfsumm.summarizer import as_utf8
from tfsumm.text.screening import screen
from tfsumm.training.columns import Column
from tfsumm.training.recipe import Recipe

CHUNK_RECORDS = 256
BLOCK_CHARACTERS = 16_000_000


def prepare(recipe: Recipe, train: Iterable[Record], valid: Iterable[Record], folder: Path) -> None:
    """Writes every record, usable or not, so that an example's number is its record's."""
    train = iter(train)
    first = list(itertools.islice(train, CHUNK_RECORDS))
    chinese = sum(tokenizer_for(record.text) is characters for record in first) > len(first) / 2
    by_characters = recipe.by_characters(chinese)
    with ExitStack() as files, tqdm(desc="preparing", unit=" pairs", disable=None) as bar:
        writer = ExampleWriter(recipe, by_characters, folder, files)
        counts = []
        for records in (itertools.chain(first, train), valid):
            for block in blocks(records):
                writer.add(block)
                bar.update(len(block))
            counts.append(writer.count)
    index = {
        "by_characters": by_characters,
        "training_records": counts[0],
        "token_columns": writer.token_columns,
        "spellings": [spelling.decode() for spelling in writer.numbers],
        "keys": [key.decode() for key in writer.keys],
    }
    (folder / "index.json").write_text(json.dumps(index))
    np.savez(folder / "lengths.npz", **concatenated(writer.lengths))
    np.savez(folder / "facts.npz", **concatenated(writer.facts))


def concatenated(parts: dict[str, list[np.ndarray]]) -> dict[str, Any]:
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}


def blocks(records: Iterable[Record]) -> Iterator[list[Record]]:
    block: list[Record] = []
    size = 0
    for record in records:
        block.append(record)
        size += len(record.text) + 200  # a record's own weight
        if size > BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


class ExampleWriter:
    def __init__(self, recipe: Recipe, by_characters: bool, folder: Path, files: ExitStack) -> None:
        self.recipe, self.by_characters = recipe, by_characters
        self.folder, self.files = folder, files
        self.count = 0
        self.numbers: dict[bytes, int] = {}
        self.keys: list[bytes] = []
        self.token_columns: list[str] = []
        self.outputs: dict[str, Any] = {}
        self.lengths: dict[str, list[np.ndarray]] = defaultdict(list)
        self.facts: dict[str, list[np.ndarray]] = defaultdict(list)
        self.tokenize = tf.function(self._tokenize, autograph=False)

    def _tokenize(self, texts: tf.Tensor, summaries: tf.Tensor, labelled: tf.Tensor) -> Any:
        texts, summaries = screen(texts)[0], screen(summaries)[0]
        texts = tf.where(labelled | (summaries != ""), texts, "")
        found = self.recipe.tokenize(texts, summaries, labelled, self.by_characters)
        tokens = {}
        for name, keys in found.keys.items():
            # Python then looks up each distinct spelling once, not each token.
            spellings, which = tf.unique(found.written[name].values)
            places = tf.math.unsorted_segment_min(
                tf.range(tf.size(which)), which, tf.size(spellings)
            )
            tokens[name] = (spellings, tf.gather(keys.values, places), which, keys.row_splits)
        extras = {name: (part.values, part.row_splits) for name, part in found.extras.items()}
        return tokens, extras, found.cut

    def add(self, records: Sequence[Record]) -> None:
        texts = [as_utf8(record.text) for record in records]
        summaries = [as_utf8(record.summary) for record in records]
        labelled = [record.labels is not None for record in records]
        dataset = tf.data.Dataset.from_tensor_slices(
            (np.array(texts, object), np.array(summaries, object), np.array(labelled))
        )
        chunks = dataset.batch(CHUNK_RECORDS).map(self.tokenize, tf.data.AUTOTUNE).prefetch(4)
        for number, (tokens, extras, cut) in enumerate(chunks.as_numpy_iterator()):
            chunk = records[number * CHUNK_RECORDS : (number + 1) * CHUNK_RECORDS]
            columns = {name: self._numbered(*parts) for name, parts in tokens.items()}
            columns |= self.recipe.annotate(chunk, {n: Column(*c) for n, c in extras.items()})
            for name, column in columns.items():
                self._append(name, column)
            self.token_columns = list(tokens)
            self.facts["cut"].append(cut)
        digests = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in texts)
        self.facts["digest"].append(np.frombuffer(digests, np.uint64))
        self.count += len(records)

    def _numbered(
        self, spellings: np.ndarray, keys: np.ndarray, which: np.ndarray, splits: np.ndarray
    ) -> Column:
        known = self.numbers
        numbers = np.array([known.setdefault(each, len(known)) for each in spellings], np.int32)
        self.keys.extend(keys[numbers >= len(self.keys)])
        return Column(numbers[which], splits)

    def _append(self, name: str, column: Column) -> None:
        if name not in self.outputs:
            self.outputs[name] = self.files.enter_context(
                (self.folder / f"{name}.int32").open("wb")
            )
        self.outputs[name].write(column.values.astype(np.int32).tobytes())
        self.lengths[name].append(column.lengths.astype(np.int32))
