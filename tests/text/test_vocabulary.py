from tfsumm.text.special_tokens import SPECIAL_TOKENS, UNKNOWN
from tfsumm.text.tokens import tokenize
from tfsumm.text.vocabulary import Lookup, Vocabulary


def vocabulary_of(keys, by_characters=False):
    return Vocabulary([*SPECIAL_TOKENS, *keys], [*SPECIAL_TOKENS, *keys], by_characters)


def familiar(vocabulary, texts):
    lookup, keys = Lookup(vocabulary), tokenize(texts, vocabulary.by_characters)
    return lookup.is_familiar(keys, lookup.ids(keys.values)).numpy().tolist()


def test_survives_saving(tmp_path):
    vocabulary = vocabulary_of(["中", '"'])
    vocabulary.save(tmp_path / "vocabulary.json")
    assert Vocabulary.load(tmp_path / "vocabulary.json") == vocabulary


def test_ids():
    assert Lookup(vocabulary_of(["a", "b"])).ids(["b", "c"]).numpy().tolist() == [6, UNKNOWN]


def test_a_fifth_of_the_words_must_be_known():
    texts = ["the b c d e", "the b c d e f", "你好, 1, 1, 1", "1 2 3", "the ! ? ; : ( )"]
    assert familiar(vocabulary_of(["the", ",", "1"]), texts) == [True, False, False, True, True]


def test_knowing_the_alphabet_does_not_make_english_familiar_to_a_chinese_model():
    vocabulary = vocabulary_of("你好世界abc", by_characters=True)
    assert familiar(vocabulary, ["a cab", "你好 abcabcabcabc"]) == [False, True]
