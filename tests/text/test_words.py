import tensorflow as tf

from tfsumm.text.words import count_words, first_words

SENTENCES = ["It's a 24-year-old idea.", "他说：“买iPhone 6吧。”", "a\x00b - c", ""]


def test_counts_chunks_and_han_characters():
    assert count_words(SENTENCES).numpy().tolist() == [4, 6, 3, 0]


def test_first_words_are_a_prefix():
    cut = first_words(SENTENCES, [3, 2, 9, 1]).numpy()
    assert [text.decode() for text in cut] == ["It's a 24-year-old", "他说：", "a\x00b - c", ""]
    assert first_words(["a b"], [0]).numpy().tolist() == [b""]


def test_empty_batch():
    nothing = tf.constant([], tf.string)
    assert first_words(nothing, count_words(nothing)).shape == [0]
