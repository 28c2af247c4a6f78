import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfsumm.text.tokens import MAX_TOKEN_CHARACTERS, tokenize, tokenize_as_written

traced = tf.function(tokenize_as_written, input_signature=[tf.TensorSpec([None], tf.string)])


def decoded(ragged):
    return [[token.decode() for token in row] for row in ragged.to_list()]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("The 24-year-old DOESN’T, can't", "the 24 - year - old does n't , ca n't"),
        ("It's O'Shea's 'dog'; we'll", "it 's o ' shea 's ' dog ' ; we 'll"),
        ("£14million, 1,400.50 or 1,2.", "£ 14 million , 1,400.50 or 1 , 2 ."),
        ("“ＡＢ１２”涨３．５％，100，200", '" ab 12 " 涨 3.5 % , 100 , 200'),
        ("Éco\xadle\u200b Привет カナ 𠀀𠀁", "école привет カ ナ 𠀀 𠀁"),
        ("👍🏽👍🇫🇷🇩🇪❤️a", "👍🏽 👍 🇫🇷 🇩🇪 ❤️ a"),
        ("<unk>", "< unk >"),
    ],
)
def test_raw_and_tokenized_text_give_the_same_keys(text, keys):
    assert decoded(tokenize([text, keys])) == [keys.split()] * 2


def test_by_characters():
    assert decoded(tokenize(["新iPad 3.5，"], by_characters=True)) == [list("新ipad3.5,")]


def test_keeps_spelling_and_spacing():
    tokens = traced(["Don’t  Ｇo 👩\u200d🚀!", "a ", " b"])
    assert decoded(tokens.written) == [["Do", "n’t", "Ｇo", "👩\u200d🚀", "!"], ["a"], ["b"]]
    assert tokens.spaced.to_list() == [[False, False, True, True, False], [False], [True]]


def test_cuts_an_endless_word():
    [keys] = decoded(tokenize(["a" * 1000]))
    assert "".join(keys) == "a" * 1000
    assert max(map(len, keys)) == MAX_TOKEN_CHARACTERS


def test_empty_input():
    assert traced(tf.constant([], tf.string)).keys.to_list() == []
    assert traced(["", " \x00"]).keys.to_list() == [[], []]


PARTS = [*"n't.,1 s|\n\x00\u200d😀中", "n't", "000"]
texts = st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=20).map("".join)


@given(st.lists(texts, min_size=1, max_size=6))
def test_rows_are_independent_and_written_tokens_are_in_the_text(batch):
    together = traced(batch)
    for row, text in enumerate(batch):
        for all_rows, alone in zip(together, traced([text]), strict=True):
            assert all_rows.to_list()[row] == alone.to_list()[0]
        assert all(token and token in text for token in decoded(together.written)[row])
