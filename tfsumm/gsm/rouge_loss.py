"""Trains on the ROUGE of the model's own headlines, by policy gradient. Ours, not the paper's.

Likelihood rewards each next token of the reference, most of which merely go on with a copied
phrase. This rewards choosing the right phrases, and stopping.
"""

from typing import Any

import tensorflow as tf

from tfsumm.gsm.decoder import Memory, State, Token
from tfsumm.gsm.picking import drawn, largest
from tfsumm.gsm.prediction import log_probability
from tfsumm.gsm.seq2seq import Seq2Seq
from tfsumm.inference.rows import of_rows
from tfsumm.layers.randomness import seeds, uniform
from tfsumm.text.special_tokens import END, GAP, PAD, START, UNKNOWN

SAMPLES = 4
SPARE_STEPS = 8
"""How much longer than the batch's longest reference a sample may grow."""


def rouge_loss(
    model: Seq2Seq, memory: Memory, state: State, target: tf.Tensor, seed: tf.Tensor | None
) -> tf.Tensor:
    """[batch]: 1 - the mean ROUGE of sampled headlines; without a seed, of the greedy one.

    Its gradient raises the log-probability of each sample by how far it beats the others.
    """
    batch, most = tf.shape(target)[0], tf.shape(target)[1] + SPARE_STEPS
    if seed is None:
        return 1 - rouge(write(model, memory, state, 1, most, None), target)
    rows = tf.range(batch * SAMPLES) // SAMPLES
    samples = write(model, memory, of_rows(state, rows), SAMPLES, most, seed)
    rewards = tf.reshape(rouge(samples, tf.gather(target, rows)), [batch, SAMPLES])
    mean = tf.reduce_mean(rewards, 1)
    weights = pooled((rewards - mean[:, None]) / (SAMPLES - 1), samples)
    gain = tf.zeros([batch])
    for group in groups_by_length(samples, weights):
        texts, written = tf.gather(rows, group), tf.gather(samples, group)
        written = written[:, : tf.reduce_max(tf.math.count_nonzero(written, 1))]
        chances = model.follow(written, *of_rows((memory, state), texts))[1].of(written)
        likelihoods = tf.reduce_sum(tf.where(written != PAD, log_probability(chances), 0.0), 1)
        gain += tf.math.unsorted_segment_sum(tf.gather(weights, group) * likelihoods, texts, batch)
    return 1 - mean - (gain - tf.stop_gradient(gain))


def pooled(advantages: tf.Tensor, samples: tf.Tensor) -> tf.Tensor:
    """[batch, SAMPLES] -> [batch * SAMPLES]: the first of equal samples takes all their weight."""
    samples = tf.reshape(samples, [-1, SAMPLES, tf.shape(samples)[1]])
    same = tf.cast(tf.reduce_all(samples[:, :, None] == samples[:, None], 3), tf.float32)
    is_first = tf.argmax(same, 2, tf.int32) == tf.range(SAMPLES)
    return tf.reshape(tf.where(is_first, advantages * tf.reduce_sum(same, 2), 0.0), [-1])


def groups_by_length(samples: tf.Tensor, weights: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The samples that have a weight: the longest third, and the rest, which need fewer steps."""
    lengths = tf.where(tf.abs(weights) > 1e-7, tf.math.count_nonzero(samples, 1), 0)
    count = tf.maximum(tf.math.count_nonzero(lengths, dtype=tf.int32), 3)
    order = tf.math.top_k(lengths, count).indices
    return order[: count // 3], order[count // 3 :]


def write(
    model: Seq2Seq,
    memory: Memory,
    state: State,
    count: int,
    most: tf.Tensor,
    seed: tf.Tensor | None,
) -> tf.Tensor:
    """`count` headlines a text, drawn with `seed` or else greedy: [batch * count, steps].

    Draws follow P ** 1.5, which keeps them near to what a search would find.
    """
    memory, state = tf.nest.map_structure(
        lambda x: x if x is None else tf.stop_gradient(x), (memory, state)
    )
    batch, embed = tf.shape(memory.ids)[0], model.embedder()
    draws = None if seed is None else uniform((most, batch, count, 1), next(seeds(seed)))

    def body(step: Any, last: Any, state: Any, written: Any) -> Any:
        reading, state = model.decoder.step(Token(last, embed(last)), state, memory)
        chances = model.decoder.predict(reading, memory.ids).of_all()
        if draws is None:
            token = largest(chances, 1)[1][:, :, 0]
        else:
            token = drawn(chances * tf.sqrt(chances), draws[step])
        token = tf.where((last == END) | (last == PAD), PAD, token)
        return step + 1, token, state, tf.concat([written, tf.reshape(token, [-1, 1])], 1)

    def going(step: Any, last: Any, *_: Any) -> Any:
        return (step < most) & tf.reduce_any((last != END) & (last != PAD))

    start = (
        tf.constant(0),
        tf.fill([batch, count], START),
        state,
        tf.fill([batch * count, 0], PAD),
    )
    any_size = tf.TensorShape([None, None])
    shapes = (
        start[0].shape,
        any_size,
        tuple(any_size.merge_with([None, x.shape[1]]) for x in state),
        any_size,
    )
    return tf.while_loop(going, body, start, shapes, parallel_iterations=1)[3]


def rouge(written: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    """[rows, steps] ids each -> [rows]: the mean of ROUGE-1 and ROUGE-2 F1, over tokens."""
    (ours, counted), (theirs, wanted_counted) = words_of(written), words_of(wanted)
    same = (ours[:, :, None] == theirs[:, None]) & (ours != UNKNOWN)[:, :, None]
    repeated = ours[:, :, None] == ours[:, None]
    unigrams = f1(same, repeated, counted, wanted_counted)
    same, repeated = (x[:, 1:, 1:] & x[:, :-1, :-1] for x in (same, repeated))
    return (unigrams + f1(same, repeated, counted[:, 1:], wanted_counted[:, 1:])) / 2


def words_of(tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The tokens with those that ROUGE does not see moved last, and 1 for each that it does."""
    unseen = tf.cast((tokens == PAD) | (tokens == END) | (tokens == GAP), tf.int32)
    order = tf.argsort(unseen, stable=True)
    tokens, unseen = (tf.gather(x, order, batch_dims=1) for x in (tokens, unseen))
    return tokens, tf.cast(1 - unseen, tf.float32)


def f1(same: tf.Tensor, repeated: tf.Tensor, ours: tf.Tensor, theirs: tf.Tensor) -> tf.Tensor:
    """An n-gram's matches are clipped to the reference's count, and shared among its repeats."""
    wanted = tf.reduce_sum(tf.cast(same, tf.float32) * theirs[:, None], 2)
    uses = tf.reduce_sum(tf.cast(repeated, tf.float32) * ours[:, None], 2)
    matches = tf.reduce_sum(ours * tf.minimum(tf.math.divide_no_nan(wanted, uses), 1), 1)
    return tf.math.divide_no_nan(2 * matches, tf.reduce_sum(ours, 1) + tf.reduce_sum(theirs, 1))
