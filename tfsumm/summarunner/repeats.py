"""Keeps an extractive summary from saying the same thing twice."""

import tensorflow as tf

from tfsumm.summarunner.selection import NEVER

# The greedy choice is reached in a few rounds; the limit keeps a contrived text linear in time.
MOST_ROUNDS = 16


def priorities(
    logits: tf.Tensor,
    documents: tf.Tensor,
    sentences: tf.Tensor,
    words: tf.Tensor,
    sentence_of_word: tf.Tensor,
    ngram: int,
) -> tf.Tensor:
    """Orders sentences by logit, but a copy of a better sentence is never taken, and one that
    shares `ngram` words in a row with a better, kept one waits behind all that do not.

    logits, documents (row numbers), sentences (text): [sentences]; words (equal ids for equal
    words), sentence_of_word: [words] -> [sentences].
    """
    count = tf.size(logits)
    rank = tf.math.invert_permutation(tf.math.top_k(logits, count).indices)
    texts = tf.unique(tf.strings.lower(sentences, "utf-8")).idx
    copied = is_outranked(rank, rank, number_rows([documents, texts]))
    if ngram:
        last = tf.maximum(tf.size(words) - ngram + 1, 0)
        owners = sentence_of_word[:last]
        whole = tf.equal(owners, sentence_of_word[ngram - 1 :])
        columns = [words[offset : offset + last] for offset in range(ngram)]
        ngrams = number_rows([tf.gather(documents, owners), *columns])
        rank += count * overlapping(rank, tf.boolean_mask(ngrams, whole), owners[whole])
    return tf.where(copied, NEVER, -tf.cast(rank, tf.float32))


def overlapping(rank: tf.Tensor, ngrams: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """1 for each sentence that going down the ranks would skip for an n-gram already taken."""
    owner_rank = tf.gather(rank, owners)

    def settle(skipped: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # A skipped sentence is in no one's way.
        claims = owner_rank + tf.size(rank) * tf.gather(skipped, owners)
        clashes = tf.cast(is_outranked(owner_rank, claims, ngrams), tf.int32)
        now = tf.minimum(tf.math.unsorted_segment_sum(clashes, owners, tf.size(rank)), 1)
        return tf.ensure_shape(now, [None]), tf.reduce_any(now != skipped)

    start = (tf.ensure_shape(tf.zeros_like(rank), [None]), True)
    return tf.while_loop(lambda _, changed: changed, settle, start, maximum_iterations=MOST_ROUNDS)[
        0
    ]


def is_outranked(rank: tf.Tensor, claims: tf.Tensor, groups: tf.Tensor) -> tf.Tensor:
    """Whether the lowest claim in each item's group is below the item's rank."""
    size = tf.maximum(tf.reduce_max(groups) + 1, 0)
    return tf.gather(tf.math.unsorted_segment_min(claims, groups, size), groups) < rank


def number_rows(columns: list[tf.Tensor]) -> tf.Tensor:
    """Equal numbers for the places where all the int32 `columns` are equal."""
    return tf.unique(tf.bitcast(tf.fingerprint(tf.stack(columns, 1)), tf.int64)).idx
