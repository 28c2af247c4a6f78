"""SummaRuNNer with its training decoder."""

from typing import Any

from keras import ops

from tfsumm.layers.basics import Tensor, serializable
from tfsumm.summarunner.abstractive.decoder import SummaryDecoder
from tfsumm.summarunner.model import SummaRuNNer
from tfsumm.text.special_tokens import PAD, START, UNKNOWN

FIRST_BIAS = -3.0
"""P_j starts at 0.05, near its prior."""
PRIOR_SENTENCES, PRIOR_WEIGHT = 3, 0.03


@serializable
class AbstractiveSummaRuNNer(SummaRuNNer):
    """It is called, and picks sentences, as SummaRuNNer does. The decoder writes only the
    `decoder_vocabulary_size` commonest words; the others are unknown to its output."""

    def __init__(
        self, vocabulary_size: int, decoder_vocabulary_size: int = 150_000, **options: Any
    ) -> None:
        super().__init__(vocabulary_size, **options)
        rnn, embed = self.encoder.word_rnn, self.encoder.embed
        size = min(vocabulary_size, decoder_vocabulary_size)
        self.decoder = SummaryDecoder(
            size, embed.output_dim, rnn.units, rnn.cell, dtype=self.dtype_policy
        )
        self.classifier.bias.assign(FIRST_BIAS)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"decoder_vocabulary_size": self.decoder.vocabulary.units}

    def training_losses(
        self, inputs: Any, target: Tensor, seed: Tensor | None = None, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """target: [batch, steps] ids, ending in END -> -log P(w_k), 0 on padding, and each
        document's `prior_penalty`."""
        sentences, present, terms = self.read(inputs, seed, training)
        logits, counted = (ops.cast(x, "float32") for x in (sum(terms), present))
        chances = ops.sigmoid(logits) * counted
        # A mean, where the paper has a sum: the decoder would turn its size up or down through
        # every P_j at once, until all were stuck at 0 or at 1.
        shares = chances / (ops.sum(chances, 1, keepdims=True) + 1e-9)
        shares = ops.expand_dims(ops.cast(shares, sentences.dtype), 1)
        summary = ops.squeeze(ops.matmul(shares, sentences), 1)
        previous = self.encoder.embed(ops.pad(target, [[0, 0], [1, 0]], constant_values=START))
        written = ops.not_equal(target, PAD)
        scores = self.decoder(previous[:, :-1], summary, written, training=training)
        wanted = ops.where(target < self.decoder.vocabulary.units, target, UNKNOWN)
        losses = ops.sparse_categorical_crossentropy(wanted, scores, from_logits=True)
        return ops.where(written, losses, 0.0), prior_penalty(logits, counted)


def prior_penalty(logits: Tensor, counted: Tensor) -> Tensor:
    """[batch, sentences] each -> [batch]: the weighted KL divergence of the P_j from an even
    chance for every sentence. It holds their level, which a mean leaves free."""
    count = ops.sum(counted, 1, keepdims=True)
    prior = ops.minimum(PRIOR_SENTENCES / count, 0.5) + ops.zeros_like(logits)
    divergence = ops.binary_crossentropy(prior, logits, from_logits=True)
    divergence -= ops.binary_crossentropy(prior, prior)
    return PRIOR_WEIGHT * ops.sum(divergence * counted, 1)
