"""How a pair becomes one of SummaRuNNer's training examples."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfsumm.corpus.records import Record
from tfsumm.summarunner.overlap import overlap
from tfsumm.summarunner.settings import ExtractorSettings
from tfsumm.text.sentences import split_sentences
from tfsumm.text.special_tokens import UNKNOWN
from tfsumm.text.tokens import tokenize
from tfsumm.training.columns import Column
from tfsumm.training.recipe import Raggeds, Tensors, Tokenized


class ExtractorExamples(ABC):
    """An example is a text's tokens, its sentences' lengths and what it is trained towards."""

    def __init__(self, settings: ExtractorSettings) -> None:
        self.settings = settings

    def example_settings(self) -> dict[str, Any]:
        names = {"max_sentences", "max_sentence_tokens", "labels", "summary_sentences"}
        return self.settings.model_dump(include=names)

    def by_characters(self, chinese: bool) -> bool:
        return False

    def tokenize(
        self, texts: tf.Tensor, summaries: tf.Tensor, labelled: tf.Tensor, by_characters: bool
    ) -> Tokenized:
        # Given labels belong to the given sentences, so those are not split again.
        given = tf.strings.split(texts, "\n\n")
        given = tf.ragged.boolean_mask(
            given, given.with_values(tf.gather(labelled, given.value_rowids()))
        )
        whole = tf.concat([given, split_sentences(tf.where(labelled, "", texts))], 1)
        sentences = whole[:, : self.settings.max_sentences]
        tokens = tokenize(sentences.values)
        read = tokens[:, : self.settings.max_sentence_tokens]
        words = sentences.with_values(read).merge_dims(1, 2)
        was_cut = sentences.with_values(tokens.row_lengths() > read.row_lengths())
        cut = (whole.row_lengths() > sentences.row_lengths()) | tf.reduce_any(was_cut, 1)
        extras = {"sentences": sentences, "lengths": sentences.with_values(read.row_lengths())}
        return Tokenized({"text": words}, {"text": words}, extras, cut)

    def annotate(self, records: Sequence[Record], extras: dict[str, Column]) -> dict[str, Column]:
        lengths = extras["lengths"]
        columns = {"lengths": lengths.values} | self.sentence_columns(records, extras["sentences"])
        # A given sentence can be one without a token.
        kept = lengths.values > 0
        splits = np.concatenate([[0], np.cumsum(kept)])[lengths.splits]
        return {name: Column(values[kept], splits) for name, values in columns.items()}

    @abstractmethod
    def sentence_columns(self, records: Sequence[Record], sentences: Column) -> dict[str, Any]:
        """What else an example has for each sentence."""

    def bucket(self, lengths: dict[str, np.ndarray]) -> np.ndarray:
        return lengths["lengths"]

    def batch(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        def padded(ids: tf.Tensor) -> tf.Tensor:
            lengths = tf.cast(columns["lengths"].values, tf.int64)
            sentences = tf.RaggedTensor.from_row_lengths(ids, lengths, validate=False)
            return columns["lengths"].with_values(sentences).to_tensor()

        ids = columns["text"].values
        batch = {"words": padded(tf.where(columns["known"].values, ids, UNKNOWN))}
        if self.settings.word_overlap:
            batch["features"] = overlap(padded(ids), vocabulary_size)
        return batch | self.targets(columns, vocabulary_size)

    @abstractmethod
    def targets(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        """What a batch is to be trained towards."""
