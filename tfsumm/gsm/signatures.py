"""GSM from raw text to headlines: the functions that an export serves."""

from typing import Any

import tensorflow as tf

from tfsumm.gsm.beam_search import IMPOSSIBLE, Beams, Limits, Restrict, Step, beam_search
from tfsumm.gsm.constraints import Constraints, Rules
from tfsumm.gsm.decoder import Token
from tfsumm.gsm.numbers import Places, SpelledNumbers, places_of, without_inner_spaces
from tfsumm.gsm.seq2seq import Seq2Seq
from tfsumm.gsm.settings import HeadlineSettings
from tfsumm.gsm.source import extended, window_lengths
from tfsumm.gsm.views import views_in_groups
from tfsumm.inference.rows import (
    OPTION,
    TEXT,
    in_groups,
    is_ok,
    mark,
    of_rows,
    pad_rows,
    told_apart,
)
from tfsumm.summarizer import MAX_BEAM, MAX_SUMMARY_TOKENS, Status
from tfsumm.text.screening import screen
from tfsumm.text.special_tokens import END, PAD
from tfsumm.text.tokens import tokenize_as_written
from tfsumm.text.vocabulary import Lookup, Vocabulary
from tfsumm.text.writing import write
from tfsumm.training.recipe import Signatures, Tensors

GROUP_TOKENS = 1024
"""How many source tokens are searched at once."""
UNUSED_SCORE = -1e9
"""Finite, because TF Serving's REST replies cannot hold an infinity."""


def abstractive_signatures(
    model: Seq2Seq, vocabulary: Vocabulary, settings: HeadlineSettings
) -> Signatures:
    lookup = Lookup(vocabulary)
    rules = Rules.of(vocabulary, settings)

    # One function for all the signatures: a runtime prunes what a signature does not return.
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
        places = Places(*(pad_rows(p, *layout) for p in places_of(tokens.keys, tokens.spaced)))
        penalty = settings.length_penalty
        beams = search_in_groups(model, source, places, lengths, limits, rules, penalty)
        written, spaced = (
            pad_rows(part.values, *layout) for part in (tokens.written, tokens.spaced)
        )
        if rules.numbers is SpelledNumbers:
            spaced = without_inner_spaces(spaced, places.kinds)
        writing = write(beams.tokens, source, written, spaced, lookup)
        return {
            "summaries": writing.summaries,
            "scores": tf.maximum(beams.scores, UNUSED_SCORE),
            "status": mark(status, lengths < whole, Status.TRUNCATED),
            "source": source,
            "source_tokens": written,
            "best": beams.tokens[:, 0],
            "summary_tokens": writing.tokens[:, 0],
        }

    def beam_search_signature(
        text: tf.Tensor, beam_size: tf.Tensor, min_length: tf.Tensor, max_length: tf.Tensor
    ) -> Tensors:
        outputs = search(text, beam_size, min_length, max_length)
        return {name: outputs[name] for name in ("summaries", "scores", "status")}

    defaults = {
        "beam_size": settings.beam_size,
        "min_length": settings.min_length,
        "max_length": settings.max_summary_tokens,
    }

    def explain(text: tf.Tensor) -> Tensors:
        found = search(text, *(tf.fill(tf.shape(text), value) for value in defaults.values()))
        best = tf.where(found["best"] == END, PAD, found["best"])
        steps = tf.maximum(tf.reduce_max(tf.math.count_nonzero(best, 1, dtype=tf.int32)), 1)
        return {
            "summary": found["summaries"][:, 0],
            "status": found["status"],
            "source_tokens": found["source_tokens"],
            "summary_tokens": found["summary_tokens"][:, :steps],
            **views_in_groups(model, found["source"], best[:, :steps], GROUP_TOKENS),
        }

    functions: dict[str, Any] = {"beam_search": beam_search_signature, "explain": explain}
    return Signatures(functions, "beam_search", defaults, lookup)


def search_in_groups(
    model: Seq2Seq,
    source: tf.Tensor,
    places: Places,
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
        own, *own_places = (tf.gather(p, rows)[:, : lengths[rows[0]]] for p in (source, *places))
        own_limits = of_rows(limits, rows)
        tokens, scores = headlines(
            model, own, Places(*own_places), own_limits, rules, length_penalty
        )
        tokens = tokens[:, :, :steps]
        missing = [[0, 0], [0, width - tf.shape(tokens)[1]], [0, steps - tf.shape(tokens)[2]]]
        return [tf.pad(tokens, missing), tf.pad(scores, missing[:2], constant_values=IMPOSSIBLE)]

    batch = tf.size(lengths)
    unused = [tf.zeros([batch, width, steps], tf.int32), tf.fill([batch, width], IMPOSSIBLE)]
    return Beams(*in_groups(group, lengths, GROUP_TOKENS, unused))


def headlines(
    model: Seq2Seq,
    source: tf.Tensor,
    places: Places | None,
    limits: Limits,
    rules: Rules,
    length_penalty: float,
) -> Beams:
    """source: [batch, time] extended ids."""
    (whole_memory, first_state), embed = model.encode(source), model.embedder()

    def prepare(rows: tf.Tensor) -> tuple[Step, Restrict]:
        memory = of_rows(whole_memory, rows)
        constraints = Constraints(*of_rows((source, places, limits.max_length), rows), rules)

        def step(last: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
            reading, state = model.decoder.step(Token(last, embed(last)), state, memory)
            return model.decoder.predict(reading, memory.ids).of_all(), state

        return step, constraints.restrict

    return beam_search(prepare, first_state, limits, length_penalty)
