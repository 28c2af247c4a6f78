import textwrap

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfsumm.text.sentences import split_sentences
from tfsumm.text.tokens import tokenize

traced = tf.function(split_sentences, input_signature=[tf.TensorSpec([None], tf.string)])
tokenize_traced = tf.function(tokenize, input_signature=[tf.TensorSpec([None], tf.string)])


def split(*texts):
    return [[s.decode() for s in row] for row in traced(tf.constant(texts, tf.string)).to_list()]


@pytest.mark.parametrize(
    "marked",
    [
        "Mr. Hale met Dr. Wu on Jan. 5 at No. 10 by 9 a.m. sharp. |They talked.",
        "She lives in the U.S. |The U.S. Army hired her. |He said no. |Nobody minded.",
        "J. K. Marsh paid $3.50, e.g. for tea. |Mail a.b@x.org or see http://x.org/a?b=1. |Done.",
        "We met at 10:30. |It took 5 ms. |Results follow.",
        "Well... maybe not. |Wait… |It moved!",
        '"Why?" he asked. |"Because." |She left (at last.) |‘Go.’ |Fine.',
        "It sold well. |iPhone owners cheered! 🎉 |Others did not.",
        "Yahoo! shares rose. |Acme Inc. reported a loss.",
        'mr. hale left the u.s. on monday . |" we won . " |he smiled . |" again ! " |so it goes .',
        "he said : ' it 's over . ' |' not yet , ' she said .",
        "他说：“我们赢了！”|大家都笑了。|真的吗？！|真的!|涨了3.5%。",
        '他说："好。"|她读了《你好！世界》这本书。|"走吧。"',
        "要点：1.先看；2.再做。|（完。）|Ｈｉ！|好",
    ],
)
def test_splits_a_line_at_the_bars(marked):
    assert split(marked.replace("|", "")) == [[part.strip() for part in marked.split("|")]]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \u2028\t"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Council approves new budget plan", "Members voted on Monday."],
        ["To do:", "1. Buy milk", "2. Call Ann.", "- rest", "• sleep"],
        ["Harbour bridge reopens after storm", "Ferries still run on Sundays", "Tolls rise in May"],
        ['" we won .', 'all of us . "', "he left the u.s .", "why ?", "nobody knows"],
        ["市政府发布新的交通管理规定", "市民表示欢迎。", "一、限行", "二、限速"],
    ],
)
def test_keeps_lines_that_are_sentences(lines, newline):
    assert split(newline.join(lines)) == [lines]


@pytest.mark.parametrize("width", [30, 41, 56, 72])
def test_joins_wrapped_english(width):
    sentences = [
        "The harbour master told Mayor Alice Brandt on Monday that Dr. Okafor would stay.",
        "Ships from Norway, Chile and New Zealand waited 14 days outside Port Ellen.",
    ]
    text = "Port reopens\n" + textwrap.fill(" ".join(sentences), width)
    assert split(text) == [["Port reopens", *sentences]]


def test_joins_wrapped_chinese_without_a_space():
    sentences = [
        "港口管理局今天上午宣布，码头将在下周重新开放。",
        "来自各地的货船已经在港外等待了十四天。",
    ]
    assert split(textwrap.fill("".join(sentences), 14)) == [sentences]


def test_blank_lines_end_sentences_and_white_space_collapses():
    assert split("\ufeff One\u3000\t two and\n \nthree\xa0four ") == [["One two and", "three four"]]


def test_empty_input():
    assert split() == []
    assert split("", " \n", "\u200b", "Hi") == [[], [], [], ["Hi"]]


PARTS = [
    *".!?。\"'”) \n\r\t\x00\u200b中😀,《",
    "Mr.",
    "U.S.",
    "The",
    "word",
    "1",
    " ' ",
    "long " * 5,
]
texts = st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=40).map("".join)


@given(st.lists(texts.map("A".__add__), min_size=1, max_size=8))
def test_loses_nothing_and_ignores_other_rows(batch):
    for text, sentences in zip(batch, split(*batch), strict=True):
        assert [sentences] == split(text)
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentence == " ".join(sentence.split()) for sentence in sentences)
        assert tokenize_traced(sentences).row_lengths().numpy().all()
