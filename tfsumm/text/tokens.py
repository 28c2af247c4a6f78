"""Cuts strings into tokens, with integer ops over the code points of a whole batch at once."""

from typing import NamedTuple

import tensorflow as tf

from tfsumm.text.characters import (
    ANYTHING,
    EMOJI,
    MODIFIERS,
    Kind,
    classify,
    matches,
    true_positions,
)

MAX_TOKEN_CHARACTERS = 48

# A token on either side of the batch gives every real character neighbours to look at.
_OPENING, _CLOSING = "|\n\n", "|\n\n\n\n"

_WINDOW = [-2, -1, 0, 1, 2, 3, 4]
_WORD_END = f"[^a-zß-öø-ɏ]{ANYTHING}"
# A pattern over the window around a link, and its votes on whether a token starts at the
# character before the link, at the link, and after it.
_LINK_RULES = [
    (rf".\d(?:\.\d|,\d\d\d\D){ANYTHING}", [0, -1, -1]),
    (f".n't{_WORD_END}", [2, -1, -1]),
    (f"..'(?:[smd]|re|ve|ll){_WORD_END}", [0, 0, -1]),
    (f"[{EMOJI}{MODIFIERS}]\u200d[{EMOJI}]{ANYTHING}", [0, -1, 0]),
]


class Tokens(NamedTuple):
    """Three views of the same tokens, each [n, (tokens)]."""

    keys: tf.RaggedTensor
    """What the vocabulary knows them by: lower case, plain forms, nothing invisible."""
    written: tf.RaggedTensor
    """Their exact spelling in the source."""
    spaced: tf.RaggedTensor
    """Whether white space came before them."""


def tokenize(strings: tf.Tensor, by_characters: bool = False) -> tf.RaggedTensor:
    """string[n] -> keys [n, (tokens)]."""
    return _Scan(strings, by_characters).keys()


def tokenize_as_written(strings: tf.Tensor, by_characters: bool = False) -> Tokens:
    """string[n] -> the keys of `tokenize`, with each token's spelling and spacing."""
    scan = _Scan(strings, by_characters)
    return Tokens(scan.keys(), scan.written(), scan.spaced())


class _Scan:
    """Where the tokens lie in a batch that is read as one string, with a newline after each row."""

    def __init__(self, strings: tf.Tensor, by_characters: bool) -> None:
        rows = tf.strings.join([tf.convert_to_tensor(strings, tf.string), "\n"])
        parts = tf.concat([[_OPENING], rows, [_CLOSING]], 0)
        self.text = tf.raw_ops.ReduceJoin(inputs=parts, reduction_indices=0)
        _, points, self.offsets = tf.raw_ops.UnicodeDecodeWithOffsets(
            input=self.text, input_encoding="UTF-8"
        )
        kinds, folded = classify(points)
        self.visible = true_positions(kinds > Kind.INVISIBLE.value)
        self.folded = tf.gather(folded, self.visible)
        is_space = tf.cast(tf.equal(kinds, Kind.SPACE.value), tf.int32)
        self.spaces_before = tf.gather(tf.cumsum(is_space), self.visible)

        # Each token's start among the visible characters, and last the closing token's.
        if by_characters:
            self.bounds = tf.range(1, tf.size(self.visible, tf.int64), dtype=tf.int64)
        else:
            self.bounds = self._word_bounds(tf.gather(kinds, self.visible), folded)
        self.byte_bounds = tf.gather(self.offsets, tf.gather(self.visible, self.bounds))
        self.row_starts = tf.cumsum(tf.cast(tf.strings.length(parts), tf.int64))[:-1]
        self.row_splits = _count_below(self.byte_bounds, self.row_starts)

    def _word_bounds(self, kinds: tf.Tensor, folded: tf.Tensor) -> tf.Tensor:
        """kinds: of the visible characters; folded: every character -> int64[tokens + 1]."""
        kind = kinds[1:]
        in_run = tf.equal(kind, kinds[:-1]) & (kind <= Kind.FLAG_HALF.value)
        attached = in_run | tf.equal(kind, Kind.MODIFIER.value)
        touching = tf.equal(self.spaces_before[1:], self.spaces_before[:-1])
        votes = tf.pad(tf.cast(~(attached & touching), tf.float32), [[1, 0]])

        links = tf.where(tf.equal(kinds, Kind.LINK.value))
        around = tf.reshape(tf.gather(folded, tf.gather(self.visible, links) + _WINDOW), [-1])
        windows = _encode(around, tf.range(0, tf.size(around) + 1, len(_WINDOW)))
        found = tf.stack([matches(windows, f"(?s){rule}") for rule, _ in _LINK_RULES], 1)
        effects = tf.constant([effect for _, effect in _LINK_RULES], tf.float32)
        places = tf.expand_dims(links + tf.constant([-1, 0, 1], tf.int64), 2)
        votes = tf.tensor_scatter_nd_add(votes, places, tf.cast(found, tf.float32) @ effects)
        starts = true_positions(votes > 0)

        # Long runs are cut into equal steps; for a row of flags the step is one flag.
        is_flag = tf.equal(tf.gather(kinds, starts), Kind.FLAG_HALF.value)
        steps = tf.where(is_flag, tf.constant(2, tf.int64), MAX_TOKEN_CHARACTERS)
        limits = tf.concat([starts[1:], tf.shape(kinds, tf.int64)], 0)
        return tf.raw_ops.RaggedRange(starts=starts, limits=limits, deltas=steps).rt_dense_values

    def keys(self) -> tf.RaggedTensor:
        return self._by_row(_encode(self.folded[1:-1], self.bounds - 1))

    def written(self) -> tf.RaggedTensor:
        starts = self.byte_bounds[:-1]
        ends = tf.gather(self.offsets, tf.gather(self.visible, self.bounds[1:] - 1) + 1)
        return self._by_row(tf.strings.substr(self.text, starts, ends - starts))

    def spaced(self) -> tf.RaggedTensor:
        starts, offsets = self.bounds[:-1], self.byte_bounds[:-1]
        spaces = tf.gather(self.spaces_before, starts) - tf.gather(self.spaces_before, starts - 1)
        # The newline between two rows is ours, so a row's first token goes by its own offset.
        nearest_row_start = tf.gather(self.row_starts, _count_below(self.row_starts, offsets))
        return self._by_row((spaces > 0) & tf.not_equal(offsets, nearest_row_start))

    def _by_row(self, values: tf.Tensor) -> tf.RaggedTensor:
        return tf.RaggedTensor.from_row_splits(values, self.row_splits, validate=False)


def _count_below(ordered: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """`tf.searchsorted` for vectors, in fewer nodes."""
    counts = tf.raw_ops.LowerBound(
        sorted_inputs=tf.expand_dims(ordered, 0),
        values=tf.expand_dims(values, 0),
        out_type=tf.int64,
    )
    return tf.reshape(counts, [-1])


def _encode(points: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.UnicodeEncode(
        input_values=points, input_splits=splits, output_encoding="UTF-8"
    )
