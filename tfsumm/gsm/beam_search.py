"""Batched beam search in the graph, with each row's own width and length limits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from tfsumm.gsm.picking import largest
from tfsumm.gsm.prediction import log_probability
from tfsumm.inference.rows import of_rows
from tfsumm.layers.indexing import add_at
from tfsumm.text.special_tokens import END, PAD, START

IMPOSSIBLE = float("-inf")
BAN = -2.0
"""Added to a probability, it leaves it below zero. Only what is above zero is a candidate."""
STILL_GOING = 0.7
"""When no more than this share of the texts is unfinished, the search goes on without the rest."""

Step = Callable[[tf.Tensor, Any], tuple[tf.Tensor, Any]]
"""(last tokens [batch, beams], state) -> (probabilities [batch, beams, tokens], next state).
Each part of the state is [batch * beams, width]."""
Restrict = Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]
"""(probabilities, history [batch, beams, length]) -> the probabilities with zeros for what may not
follow, and further ids that may not, [batch, beams, any] among PADs."""
Prepare = Callable[[tf.Tensor], tuple[Step, Restrict]]
"""Row numbers -> both functions for just those texts."""


class Limits(NamedTuple):
    """[batch] each. Lengths are in tokens, END aside."""

    beam_size: tf.Tensor
    min_length: tf.Tensor
    max_length: tf.Tensor


class Beams(NamedTuple):
    tokens: tf.Tensor  # [batch, beams, steps]; PAD after END
    scores: tf.Tensor  # [batch, beams]; IMPOSSIBLE in an unused beam


class Hypotheses(NamedTuple):
    """Each text's beams: [batch, beams, ...] each."""

    last: tf.Tensor
    history: tf.Tensor
    totals: tf.Tensor
    ended: tf.Tensor
    state: Any  # flat: [batch * beams, width]

    def going(self) -> tf.Tensor:
        """[batch]"""
        return tf.reduce_any((self.totals > IMPOSSIBLE) & ~self.ended, 1)

    def of_rows(self, rows: tf.Tensor) -> "Hypotheses":
        width = tf.shape(self.last)[1]
        beams = tf.reshape(rows[:, None] * width + tf.range(width), [-1])
        return of_rows(self._replace(state=None), rows)._replace(state=of_rows(self.state, beams))

    def any_shape(self) -> "Hypotheses":
        shapes = Hypotheses._make(tf.TensorShape([None, None]) for _ in self)
        return shapes._replace(
            history=tf.TensorShape([None] * 3),
            state=tuple(tf.TensorShape([None, part.shape[1]]) for part in self.state),
        )


def beam_search(prepare: Prepare, state: Any, limits: Limits, length_penalty: float) -> Beams:
    """The finished hypotheses, best first, scored log P / (tokens with END) ** length_penalty.

    A hypothesis that ends keeps its beam, so the search narrows and stops when all have ended.
    `state` has one row for each text.
    """
    batch, width = tf.size(limits.beam_size), tf.reduce_max(limits.beam_size)
    start = Hypotheses(
        last=tf.fill([batch, width], START),
        history=tf.zeros([batch, width, 0], tf.int32),
        totals=tf.tile(tf.one_hot([0], width, 0.0, IMPOSSIBLE), [batch, 1]),
        ended=tf.fill([batch, width], False),
        state=of_rows(tuple(state), tf.range(batch * width) // width),
    )

    def stretch(rows: tf.Tensor, beams: Hypotheses, history: tf.Tensor, totals: tf.Tensor) -> Any:
        enough = tf.cast(STILL_GOING * tf.cast(tf.size(rows), tf.float32), tf.int32)
        (beams,) = tf.while_loop(
            lambda beams: tf.reduce_sum(tf.cast(beams.going(), tf.int32)) > enough,
            lengthener(*prepare(rows), of_rows(limits, rows), width),
            [beams],
            [beams.any_shape()],
            parallel_iterations=1,
        )
        longer = tf.shape(beams.history)[2] - tf.shape(history)[2]
        history = tf.pad(history, [[0, 0], [0, 0], [0, longer]])
        history = tf.tensor_scatter_nd_update(history, rows[:, None], beams.history)
        totals = tf.tensor_scatter_nd_update(totals, rows[:, None], beams.totals)
        going = tf.cast(tf.where(beams.going())[:, 0], tf.int32)
        return tf.gather(rows, going), beams.of_rows(going), history, totals

    shapes = start.any_shape()
    _, _, history, totals = tf.while_loop(
        lambda rows, *_: tf.size(rows) > 0,
        stretch,
        (tf.range(batch), start, start.history, start.totals),
        (tf.TensorShape([None]), shapes, shapes.history, shapes.totals),
        parallel_iterations=1,
    )
    lengths = tf.math.count_nonzero(history, 2, dtype=tf.float32)
    scores, order = tf.math.top_k(totals / tf.maximum(lengths, 1) ** length_penalty, width)
    tokens = tf.gather(history, order, batch_dims=1)
    return Beams(tf.where(scores[:, :, None] > IMPOSSIBLE, tokens, PAD), scores)


def lengthener(
    step: Step, restrict: Restrict, limits: Limits, width: tf.Tensor
) -> Callable[[Hypotheses], list[Hypotheses]]:
    """The search's step, for a loop. What does not change between steps is made here."""
    batch = tf.size(limits.beam_size)
    in_use = tf.range(width) < limits.beam_size[:, None]
    first_candidate = tf.range(batch)[:, None] * width * (width + 1)
    # A hypothesis that has ended has one candidate: itself, ahead of all others.
    itself = tf.one_hot(width, width + 1, 1.0, IMPOSSIBLE)
    ends = tf.fill([batch, width, 1], END)
    shortest, longest = limits.min_length[:, None, None], limits.max_length[:, None, None]

    def lengthen(beams: Hypotheses) -> list[Hypotheses]:
        length = tf.shape(beams.history)[2]
        probabilities, state = step(beams.last, beams.state)
        end_gain = log_probability(probabilities[:, :, END : END + 1])
        with tf.control_dependencies([end_gain]):  # after the last reader, it works in place
            probabilities, forbidden = restrict(probabilities, beams.history)
        left_out = tf.concat([ends, forbidden], 2)
        probabilities = add_at(probabilities, left_out, tf.fill(tf.shape(left_out), BAN))
        best, tokens = largest(probabilities, width)

        may_go_on = (best > 0) & (length < longest)
        may_end = (length >= shortest) & tf.reduce_all(forbidden != END, 2, keepdims=True)
        may_end |= ~may_go_on[:, :, :1]  # so that every text gets a summary
        gains = tf.concat([log_probability(best), end_gain], 2)
        gains = tf.where(tf.concat([may_go_on, may_end], 2), gains, IMPOSSIBLE)
        ranking = tf.where(beams.ended[:, :, None], itself, beams.totals[:, :, None] + gains)
        ranking, picked = tf.math.top_k(tf.reshape(ranking, [batch, -1]), width)

        picked += first_candidate
        parent = picked // (width + 1)
        had_ended = tf.gather(tf.reshape(beams.ended, [-1]), parent)
        token = tf.gather(tf.reshape(tf.concat([tokens, ends], 2), [-1]), picked)
        token = tf.where(had_ended, PAD, token)
        totals = tf.where(had_ended, tf.gather(tf.reshape(beams.totals, [-1]), parent), ranking)
        real = in_use & (ranking > IMPOSSIBLE)
        history = tf.gather(tf.reshape(beams.history, [batch * width, length]), parent)
        return [
            Hypotheses(
                last=token,
                history=tf.concat([history, token[:, :, None]], 2),
                totals=tf.where(real, totals, IMPOSSIBLE),
                ended=real & (had_ended | (token == END)),
                state=of_rows(tuple(state), tf.reshape(parent, [-1])),
            )
        ]

    return lengthen
