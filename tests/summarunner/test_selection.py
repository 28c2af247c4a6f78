import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfsumm.summarunner.repeats import priorities
from tfsumm.summarunner.selection import NEVER, select

SENTENCES = ["One two three.", "Four.", "Five six seven eight nine.", "Ten eleven."]


@pytest.mark.parametrize(
    ("max_sentences", "max_words", "expected"),
    [
        (2, 0, [0, 2]),
        (3, 0, [0, 2, 3]),
        (9, 0, [0, 1, 2, 3]),
        (0, 0, [0, 1, 2, 3]),
        (0, 9, [0, 2]),
        (0, 10, [0, 2, 3]),
        (1, 10, [2]),
        (0, 4, [0]),
        (0, 1, [1]),
    ],
)
def test_takes_the_best_within_the_limits_in_the_documents_order(
    max_sentences, max_words, expected
):
    chosen = select(
        tf.ragged.constant([SENTENCES, []]),
        tf.constant([[2.0, 0.0, 3.0, 1.0], [0.0] * 4]),
        tf.constant([max_sentences, 1]),
        tf.constant([max_words, 0]),
    )
    assert chosen.summary.numpy().tolist() == [
        "\n".join(SENTENCES[i] for i in expected).encode(),
        b"",
    ]
    assert np.flatnonzero(chosen.selected).tolist() == expected
    assert not chosen.truncated.numpy().any()


def test_cuts_the_best_sentence_when_none_fits():
    sentences = tf.ragged.constant([SENTENCES[::2]])
    chosen = select(sentences, tf.constant([[0.0, 1.0]]), tf.constant([3]), tf.constant([2]))
    assert chosen.summary.numpy().tolist() == [b"Five six"]
    assert chosen.truncated.numpy().tolist() == [True]


def plain_order(document, logits, size):
    kept, skipped, taken, seen = [], [], set(), []
    for place in sorted(range(len(document)), key=lambda place: -logits[place]):
        words = document[place]
        ngrams = {tuple(words[i : i + size]) for i in range(len(words) - size + 1) if size}
        if words not in seen:
            (skipped if ngrams & taken else kept).append(place)
            taken |= set() if ngrams & taken else ngrams
        seen.append(words)
    return kept + skipped


sentences = st.lists(st.integers(0, 2), min_size=1, max_size=6)


@given(
    st.lists(st.lists(sentences, min_size=1, max_size=8), min_size=1, max_size=3),
    st.integers(0, 3),
    st.randoms(),
)
def test_repeats_wait_and_copies_are_dropped_as_in_a_plain_loop(documents, size, chance):
    flat = [words for document in documents for words in document]
    owners = np.repeat(np.arange(len(documents), dtype="int32"), list(map(len, documents)))
    logits = np.array([chance.randint(0, 5) for _ in flat], "float32")
    words = tf.ragged.constant(flat, row_splits_dtype=tf.int32)
    texts = tf.constant(list(map(str, flat)))
    found = priorities(logits, owners, texts, words.values, words.value_rowids(), size).numpy()
    for row, document in enumerate(documents):
        own = found[owners == row]
        order = [place for place in np.argsort(-own) if own[place] > NEVER]
        assert order == plain_order(document, logits[owners == row], size)
