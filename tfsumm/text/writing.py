"""Between a summary's text and its tokens: training targets one way, written text the other."""

from typing import NamedTuple

import tensorflow as tf

from tfsumm.text.characters import (
    ANYTHING,
    CHINESE,
    LOWER,
    UPPER,
    contains,
    matches,
    replace,
    true_positions,
)
from tfsumm.text.neighbours import after, before
from tfsumm.text.special_tokens import GAP, SPECIAL_TOKENS
from tfsumm.text.tokens import Tokens, tokenize_as_written
from tfsumm.text.vocabulary import Lookup

# A summary with a space at more than this share of its joins was segmented by a program.
_SEGMENTED = 0.4

# Three tokens with tabs between them, of which the last takes no space before it.
_TIGHT = "|".join(
    [
        rf"{ANYTHING}\t(?:[-_.,;:!?%/)\]}}”’»…°]|(?i:['’][a-z]+|n['’]t))",
        rf"{ANYTHING}\t[-_/(\[{{“‘«$£€¥#@]\t[^\t]*",
        r"[A-Za-z]\t\.\t[A-Za-z]|\d+\t:\t\d\d",
        rf"{ANYTHING}\d\t(?:st|nd|rd|th|s)",
    ]
)
_CAPITALIZED = f"A|[{UPPER}][{LOWER}]+"
_BEFORE_SENTENCE = """|[.!?:)"“”。！？]"""


def summary_tokens(summaries: tf.Tensor, by_characters: bool = False) -> Tokens:
    """string[n] -> what a model should write: the tokens, and a GAP for a space beside Chinese."""
    keys, written, spaced = tokenize_as_written(summaries, by_characters)
    rows = keys.value_rowids()
    chinese = contains(written.values, CHINESE)
    joins = tf.equal(rows, before(rows, -1)) & (chinese | before(chinese, False))
    gaps = joins & spaced.values

    def count(flags: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_sum(tf.cast(flags, tf.float32), rows, keys.nrows())

    gap_count, join_count = count(gaps), count(joins)
    segmented = (gap_count > _SEGMENTED * join_count) & (gap_count > 1)
    gaps &= ~tf.gather(segmented, rows)

    # Each token gets a slot for a GAP before it, and the unused slots are dropped.
    slots = true_positions(tf.reshape(tf.stack([gaps, tf.ones_like(gaps)], 1), [-1]))
    splits = tf.searchsorted(slots, 2 * keys.row_splits, out_type=tf.int64)

    def with_gaps(values: tf.Tensor, gap: str | bool) -> tf.RaggedTensor:
        paired = tf.reshape(tf.stack([tf.fill(tf.shape(values), gap), values], 1), [-1])
        return tf.RaggedTensor.from_row_splits(tf.gather(paired, slots), splits, validate=False)

    return Tokens(
        with_gaps(keys.values, SPECIAL_TOKENS[GAP]),
        with_gaps(written.values, SPECIAL_TOKENS[GAP]),
        with_gaps(spaced.values & ~gaps, False),
    )


class Writing(NamedTuple):
    summaries: tf.Tensor  # [batch, beams]
    tokens: tf.Tensor  # [batch, beams, steps]: each as it stands there; " " for a GAP, else ""


def write(
    ids: tf.Tensor,
    source_ids: tf.Tensor,
    source_written: tf.Tensor,
    source_spaced: tf.Tensor,
    lookup: Lookup,
) -> Writing:
    """ids: int32[batch, beams, steps]; the source's tokens: [batch, time].

    An id beyond the vocabulary is a token of the source, with the same id there.
    """
    # One more column stands for "not in the source", and keeps an empty source in range.
    source_ids = tf.pad(source_ids, [[0, 0], [1, 0]], constant_values=-1)
    source_written = tf.pad(source_written, [[0, 0], [1, 0]], constant_values="")
    source_spaced = tf.pad(source_spaced, [[0, 0], [1, 0]])
    opens_sentence = matches(source_written, _CAPITALIZED) & matches(
        before(source_written, ""), _BEFORE_SENTENCE
    )
    places, follows, precedes = _align(ids, source_ids, opens_sentence)

    def from_source(values: tf.Tensor) -> tf.Tensor:
        return tf.raw_ops.GatherV2(params=values, indices=places, axis=1, batch_dims=1)

    present = ids > GAP
    known = ids < lookup.size
    copied = places > 0
    written = from_source(source_written)
    if not lookup.by_characters:
        starts_name = precedes & after(contains(written, UPPER), False)
        needless_capital = from_source(opens_sentence) & known & ~follows & ~starts_name
        copied &= ~(needless_capital & before(present, False))
    usual = tf.gather(lookup.spellings, tf.where(known, ids, 0))
    tokens = tf.where(present, tf.where(copied, written, usual), "")
    tokens, facing = _turn_quotes(tokens, follows | precedes)

    chinese = contains(tokens, CHINESE)
    chinese |= matches(tokens, "[“”]") & (before(chinese, False) | after(chinese, False))
    spaced = follows & from_source(source_spaced)
    if not lookup.by_characters:
        # The halves of a "--" dash are spaced like a pair of brackets, unlike a hyphen.
        hyphen = tf.equal(tokens, "-")
        facing = tf.where(hyphen & after(hyphen, False), "(", facing)
        facing = tf.where(hyphen & before(hyphen, False), ")", facing)
        last = before(facing, "")
        triples = tf.strings.join([before(last, ""), last, facing], "\t")
        spaced |= ~follows & ~matches(triples, _TIGHT)
    # Beside Chinese a space is the model's own choice, so a wrapped source cannot put one there.
    spaced = (spaced & ~(chinese | before(chinese, False))) | tf.equal(ids, GAP)
    parts = tf.strings.join([tf.where(spaced, " ", ""), tokens])
    summaries = tf.raw_ops.ReduceJoin(inputs=parts, reduction_indices=2)
    summaries = tf.strings.strip(replace(summaries, "  +", " "))
    if not lookup.by_characters:
        cased = tf.reduce_any(contains(source_written, UPPER), 1, keepdims=True)
        summaries = tf.where(cased, _capitalize(summaries), summaries)
    length = tf.strings.length(tokens[:, :, 0], unit="UTF8_CHAR")
    first = tf.strings.substr(summaries, tf.zeros_like(length), length, unit="UTF8_CHAR")
    tokens = tf.concat([first[:, :, None], tokens[:, :, 1:]], 2)
    return Writing(summaries, tf.where(tf.equal(ids, GAP), " ", tokens))


def _align(
    ids: tf.Tensor, source_ids: tf.Tensor, opens_sentence: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each token's best place in the source (0: none), and whether the token before it and the
    token after it are its neighbours there too. All three are [batch, beams, steps]."""
    wanted = tf.where(ids > GAP, ids, -2)

    def same(summary: tf.Tensor, source: tf.Tensor) -> tf.Tensor:
        return tf.equal(tf.expand_dims(summary, 3), source[:, None, None])

    last, source_last = before(wanted, -2), before(source_ids, -1)
    left = same(last, source_last)
    # Bits of the score, so that the neighbours can be read back from the best one.
    scores = tf.cast(~opens_sentence, tf.uint8)[:, None, None] + 16
    for agrees, worth in [
        (left, 8),
        (same(after(wanted, -2), after(source_ids, -1)), 4),
        (left & same(before(last, -2), before(source_last, -1)), 2),
    ]:
        scores += tf.cast(agrees, tf.uint8) * worth
    scores *= tf.cast(same(wanted, source_ids), tf.uint8)
    best = tf.reduce_max(scores, 3)
    places = tf.argmax(scores, 3, tf.int32)
    return places, tf.bitwise.bitwise_and(best, 8) > 0, tf.bitwise.bitwise_and(best, 4) > 0


def _turn_quotes(tokens: tf.Tensor, in_context: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Keys do not say which way a quote faces, so the summary's own quotes are paired up.

    Gives the tokens with their curly quotes turned, and a copy with the straight ones curled too.
    """
    double = matches(tokens, '["“”]')
    opens = tf.bitwise.bitwise_and(tf.cumsum(tf.cast(double, tf.int32), 2), 1) > 0
    facing = tf.where(double, tf.where(opens, "“", "”"), tokens)
    has_curly = tf.reduce_any(double & tf.not_equal(tokens, '"'), 2, keepdims=True)
    tokens = tf.where(has_curly, facing, tokens)
    # Counted from the end, since a single quote without a partner is an apostrophe.
    single = matches(tokens, "['‘’]")
    closes = tf.bitwise.bitwise_and(tf.cumsum(tf.cast(single, tf.int32), 2, reverse=True), 1) > 0
    curled = tf.where(single, tf.where(closes, "’", "‘"), facing)
    return tf.where(single & ~in_context & tf.not_equal(tokens, "'"), curled, tokens), curled


def _capitalize(summaries: tf.Tensor) -> tf.Tensor:
    """Gives a capital to English that starts with a plain lower-case word: no address or brand."""
    plain = matches(summaries, f"[{LOWER}]+(?:[-,'’!?]|:? |$)[^{CHINESE}]*")
    initials = tf.strings.upper(replace(summaries, "(?s)^(.).*", r"\1"), "utf-8")
    return tf.where(plain, tf.strings.join([initials, replace(summaries, "^.", "")]), summaries)
