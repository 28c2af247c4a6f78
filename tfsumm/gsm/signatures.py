"""GSM from raw text to headlines: the functions that an export serves."""

from typing import Any

import tensorflow as tf

from tfsumm.gsm.beam_search import IMPOSSIBLE, Beams, Limits, beam_search
from tfsumm.gsm.constraints import Constraints, Rules
from tfsumm.gsm.model import GSM
from tfsumm.gsm.settings import GsmSettings
from tfsumm.gsm.source import extended, window_lengths
from tfsumm.inference.rows import OPTION, TEXT, in_groups, is_ok, mark, pad_rows, told_apart
from tfsumm.summarizer import MAX_BEAM, MAX_SUMMARY_TOKENS, Status
from tfsumm.text.screening import screen
from tfsumm.text.tokens import tokenize_as_written
from tfsumm.text.vocabulary import Lookup, Vocabulary
from tfsumm.text.writing import write
from tfsumm.training.recipe import Signatures, Tensors

GROUP_TOKENS = 1024
"""How many source tokens are searched at once."""
UNUSED_SCORE = -1e9
"""Finite, because TF Serving's REST replies cannot hold an infinity."""


def abstractive_signatures(model: GSM, vocabulary: Vocabulary, settings: GsmSettings) -> Signatures:
    lookup = Lookup(vocabulary)
    rules = Rules.of(vocabulary, settings)

    @tf.function(input_signature=[TEXT, OPTION, OPTION, OPTION], autograph=False)
    def search(
        text: tf.Tensor, beam_size: tf.Tensor, min_length: tf.Tensor, max_length: tf.Tensor
    ) -> Tensors:
        text, status = screen(text)
        in_range = (beam_size >= 1) & (beam_size <= MAX_BEAM) & (min_length >= 0)
        in_range &= (max_length >= tf.maximum(min_length, 1)) & (max_length <= MAX_SUMMARY_TOKENS)
        status = mark(status, ~in_range, Status.BAD_OPTION)
        text = tf.where(is_ok(status), text, "")
        tokens = tokenize_as_written(text, vocabulary.by_characters)
        ids = lookup.ids(tokens.keys.values)
        status = mark(status, ~lookup.is_familiar(tokens.keys, ids), Status.UNKNOWN_LANGUAGE)

        splits = tf.cast(tokens.keys.row_splits, tf.int32)
        whole = tf.where(is_ok(status), splits[1:] - splits[:-1], 0)
        lengths = window_lengths(text, whole, settings.max_source_tokens, vocabulary.by_characters)
        layout = (splits[:-1], lengths, tf.maximum(tf.reduce_max(lengths), 1))
        source = pad_rows(told_apart(tokens.keys.values, ids, len(vocabulary)), *layout)
        source = extended(source, source < len(vocabulary), len(vocabulary))

        limits = Limits(beam_size, tf.maximum(min_length, 1), max_length)
        beams = search_in_groups(model, source, lengths, limits, rules, settings.length_penalty)
        written, spaced = (
            pad_rows(part.values, *layout) for part in (tokens.written, tokens.spaced)
        )
        return {
            "summaries": write(beams.tokens, source, written, spaced, lookup),
            "scores": tf.maximum(beams.scores, UNUSED_SCORE),
            "status": mark(status, lengths < whole, Status.TRUNCATED),
        }

    def beam_search_signature(
        text: tf.Tensor, beam_size: tf.Tensor, min_length: tf.Tensor, max_length: tf.Tensor
    ) -> Tensors:
        return search(text, beam_size, min_length, max_length)

    defaults = {
        "beam_size": settings.beam_size,
        "min_length": settings.min_length,
        "max_length": settings.max_summary_tokens,
    }
    return Signatures({"beam_search": beam_search_signature}, "beam_search", defaults, lookup)


def search_in_groups(
    model: GSM,
    source: tf.Tensor,
    lengths: tf.Tensor,
    limits: Limits,
    rules: Rules,
    length_penalty: float,
) -> Beams:
    """Searches the rows that have a length. The others' beams are all unused."""
    width, steps = (
        tf.maximum(tf.reduce_max(tf.where(lengths > 0, limit, 0)), 1)
        for limit in (limits.beam_size, limits.max_length)
    )

    def group(rows: tf.Tensor) -> list[tf.Tensor]:
        own_source = tf.gather(source, rows)[:, : lengths[rows[0]]]
        own_limits = Limits(*(tf.gather(limit, rows) for limit in limits))
        tokens, scores = headlines(model, own_source, own_limits, rules, length_penalty)
        tokens = tokens[:, :, :steps]
        missing = [[0, 0], [0, width - tf.shape(tokens)[1]], [0, steps - tf.shape(tokens)[2]]]
        return [tf.pad(tokens, missing), tf.pad(scores, missing[:2], constant_values=IMPOSSIBLE)]

    batch = tf.size(lengths)
    unused = [tf.zeros([batch, width, steps], tf.int32), tf.fill([batch, width], IMPOSSIBLE)]
    return Beams(*in_groups(group, lengths, GROUP_TOKENS, unused))


def headlines(
    model: GSM, source: tf.Tensor, limits: Limits, rules: Rules, length_penalty: float
) -> Beams:
    """source: [batch, time] extended ids."""
    memory, first_state = model.encode(source)
    embed, constraints = model.embedder(), Constraints(source, rules)

    def step(last: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        reading, state = model.decoder.step(embed(last), state, memory)
        return model.decoder.predict(reading, source).of_all() * constraints.allowed, state

    return beam_search(step, first_state, constraints.banned, limits, length_penalty)
