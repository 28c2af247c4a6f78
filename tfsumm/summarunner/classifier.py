"""SummaRuNNer's sentence classifier: six terms that sum to a logit."""

from typing import Any, NamedTuple

import keras
from keras import ops

from tfsumm.layers.basics import Shape, Tensor, dense, embedding, serializable
from tfsumm.layers.loops import scan

POSITION_SIZE = 50


class Terms(NamedTuple):
    """Why each sentence scores as it does: [batch, sentences] each. Their sum is its logit."""

    content: Tensor
    salience: Tensor
    novelty: Tensor
    absolute_position: Tensor
    relative_position: Tensor
    bias: Tensor


@serializable
class SentenceClassifier(keras.layers.Layer):
    """P_j = sigmoid(W_c h_j + h_j' W_s d - h_j' W_r tanh(s_j) + W_ap pa_j + W_rp pr_j + b),
    where the summary so far is s_j = sum of h_i P_i over i < j."""

    def __init__(
        self, hidden_size: int, positions: int = 100, segments: int = 10, **options: Any
    ) -> None:
        super().__init__(**options)
        self.positions, self.segments = positions, segments
        self.content = dense(self, hidden_size, 1, use_bias=False)
        self.salience = dense(self, hidden_size, hidden_size, use_bias=False)
        self.novelty = dense(self, hidden_size, hidden_size, use_bias=False)
        self.position = embedding(self, positions, POSITION_SIZE)
        self.segment = embedding(self, segments, POSITION_SIZE)
        self.absolute_position = dense(self, POSITION_SIZE, 1, use_bias=False)
        self.relative_position = dense(self, POSITION_SIZE, 1, use_bias=False)
        self.bias = self.add_weight(shape=(), initializer="zeros", name="bias")

    def build(self, sentences_shape: Shape) -> None:
        """The sizes are all given, so the weights already exist."""

    def call(self, sentences: Tensor, document: Tensor, present: Tensor) -> Terms:
        """sentences h: [batch, sentences, hidden]; document d: [batch, hidden];
        present: [batch, sentences], padding last."""
        content = ops.squeeze(self.content(sentences), 2)
        salience = ops.squeeze(
            ops.matmul(sentences, ops.expand_dims(self.salience(document), 2)), 2
        )

        counted = ops.cast(present, "int32")
        index = ops.cumsum(counted, 1) - counted
        count = ops.maximum(ops.sum(counted, 1, keepdims=True), 1)
        # Places past the last one that was trained share its embedding.
        position = self.position(ops.minimum(index, self.positions - 1))
        segment = self.segment(ops.minimum(index * self.segments // count, self.segments - 1))
        absolute = ops.squeeze(self.absolute_position(position), 2)
        relative = ops.squeeze(self.relative_position(segment), 2)
        bias = ops.zeros_like(content) + self.bias

        def step(summary: Tensor, sentence: Tensor, probe: Tensor, others: Tensor) -> Any:
            novelty = ops.sum(probe * ops.tanh(summary), 1, keepdims=True)
            return summary + sentence * ops.sigmoid(others + novelty), [novelty]

        # Only novelty depends on the summary so far, so the rest stays out of the loop.
        others = ops.expand_dims(content + salience + absolute + relative + bias, 2)
        inputs = [sentences, -self.novelty(sentences), others]
        (novelty,) = scan(step, ops.zeros_like(document), inputs, [self.compute_dtype])
        return Terms(content, salience, ops.squeeze(novelty, 2), absolute, relative, bias)
