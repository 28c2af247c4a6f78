"""What a model's package hands to training and export. They know nothing else about it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import keras
import numpy as np
import tensorflow as tf

from tfsumm.corpus.records import Record
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.columns import Column

Tensors = dict[str, tf.Tensor]
Raggeds = dict[str, tf.RaggedTensor]


class Tokenized(NamedTuple):
    """Some pairs, as [pairs, (items)] columns. The token columns are `text` and maybe `summary`."""

    keys: Raggeds
    written: Raggeds  # the same tokens as they were spelled
    extras: Raggeds  # for `annotate`
    cut: tf.Tensor  # [pairs]: the model reads only a part of the pair


class Signatures(NamedTuple):
    functions: dict[str, Callable[..., Tensors]]
    """By name. A function's parameters are its inputs: `text`, then int32 options."""
    main: str
    """The one that takes options."""
    defaults: dict[str, int]
    """The options with which it serves as `serving_default`."""
    tracked: Any
    """The lookup tables that the functions use."""


class Recipe(Protocol):
    def example_settings(self) -> dict[str, Any]:
        """The settings on which `tokenize` and `annotate` depend, for the cache's key."""

    def by_characters(self, chinese: bool) -> bool:
        """Whether every character of this corpus is a token, Latin letters and digits too."""

    def tokenize(
        self, texts: tf.Tensor, summaries: tf.Tensor, labelled: tf.Tensor, by_characters: bool
    ) -> Tokenized:
        """In the graph. `labelled` marks the texts whose sentences and labels are given."""

    def annotate(self, records: Sequence[Record], extras: dict[str, Column]) -> dict[str, Column]:
        """In Python: the further integer columns of these examples."""

    def bucket(self, lengths: dict[str, np.ndarray]) -> np.ndarray:
        """From each column's lengths, a sort key that puts examples of one shape side by side."""

    def batch(self, columns: Raggeds, vocabulary_size: int) -> Tensors:
        """In the graph: the padded tensors of a batch. Equal tokens have equal ids; the column
        `known` says which tokens of `text` the model is to recognise."""

    def model(self, vocabulary_size: int, precision: str) -> keras.Model: ...

    def embedding(self, model: keras.Model) -> keras.layers.Embedding: ...

    def loss(
        self, model: keras.Model, batch: Tensors, seed: tf.Tensor | None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The summed loss, and the count to average it over. A seed means training."""

    def signatures(self, model: keras.Model, vocabulary: Vocabulary) -> Signatures: ...
