"""How a pair becomes one of SummaRuNNer's training examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfsumm.corpus.records import Record
from tfsumm.evaluation.oracle import greedy_selection
from tfsumm.summarunner.settings import SummaRuNNerSettings
from tfsumm.text.sentences import split_sentences
from tfsumm.text.special_tokens import UNKNOWN
from tfsumm.text.tokens import tokenize
from tfsumm.training.columns import Column
from tfsumm.training.recipe import Raggeds, Tensors, Tokenized


class SummaRuNNerExamples:
    """An example is a text's tokens, its sentences' lengths and a label for each sentence."""

    def __init__(self, settings: SummaRuNNerSettings) -> None:
        self.settings = settings

    def example_settings(self) -> dict[str, Any]:
        return self.settings.model_dump(include={"max_sentences", "max_sentence_tokens"})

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
        sentences, lengths = extras["sentences"], extras["lengths"]
        labels = Column(np.zeros(len(sentences.values), np.int32), sentences.splits)
        for number, record in enumerate(records):
            row = labels.row(number)
            if record.labels is not None:
                row[:] = record.labels[: len(row)]
            elif len(row):
                texts = [sentence.decode() for sentence in sentences.row(number)]
                row[greedy_selection(texts, record.summary)] = 1
        # A given sentence can be one without a token.
        kept = lengths.values > 0
        splits = np.concatenate([[0], np.cumsum(kept)])[lengths.splits]
        return {
            "lengths": Column(lengths.values[kept], splits),
            "labels": Column(labels.values[kept], splits),
        }

    def bucket(self, lengths: dict[str, np.ndarray]) -> np.ndarray:
        return lengths["labels"]

    def batch(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        ids = tf.where(columns["known"].values, columns["text"].values, UNKNOWN)
        lengths = columns["lengths"]
        sentences = tf.RaggedTensor.from_row_lengths(
            ids, tf.cast(lengths.values, tf.int64), validate=False
        )
        return {
            "words": lengths.with_values(sentences).to_tensor(),
            "labels": tf.cast(columns["labels"].to_tensor(), tf.float32),
        }
