import pytest

from tests.training.preparing import first_batch
from tfsumm.corpus.records import Record
from tfsumm.text.special_tokens import END, UNKNOWN


def test_unknown_tokens_are_numbered_by_their_first_place_in_the_source(tmp_path):
    train = [Record("1", "Ann met Bob", ("Ann wins",))]
    valid = [Record("2", "Zorb met Quill and zorb", ("Quill wins Zorb gladly",))]
    batch, keys = first_batch("gsm", valid, tmp_path, train)
    size = len(keys)
    assert batch["source"].tolist() == [[size, keys.index("met"), size + 2, size + 3, size]]
    assert batch["target"].tolist() == [[size + 2, keys.index("wins"), size, UNKNOWN, END]]


@pytest.mark.parametrize(
    ("window", "expected"),
    [(9, "a b . c d e . f ."), (8, "a b . c d e ."), (6, "a b ."), (2, "a b")],
)
def test_the_window_holds_the_leading_sentences_that_fit(tmp_path, window, expected):
    records = [Record("1", "a b .\nc d e .\nf .", ("a",))]
    batch, keys = first_batch("gsm", records, tmp_path, max_source_tokens=window)
    assert " ".join(keys[i] for i in batch["source"][0]) == expected


@pytest.mark.parametrize(
    ("text", "preset", "expected"),
    [
        ("新款iPad涨了35元", "small", "新 款 ipad 涨 了 35 元"),
        ("新款iPad涨了35元", "paper", "新 款 i p a d 涨 了 3 5 元"),
        ("New iPad up 35", "paper", "new ipad up 35"),
    ],
)
def test_chinese_is_read_by_characters_and_english_by_words(tmp_path, text, preset, expected):
    batch, keys = first_batch("gsm", [Record("1", text, (text,))], tmp_path, preset=preset)
    assert " ".join(keys[i] for i in batch["source"][0]) == expected
