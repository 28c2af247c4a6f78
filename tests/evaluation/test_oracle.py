from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from tfsumm.evaluation.oracle import greedy_selection

MEASURES = ["rouge1", "rouge2"]
ENGLISH = RougeScorer(MEASURES, use_stemmer=True)
BY_CHARACTER = SimpleNamespace(tokenize=lambda text: [each for each in text if not each.isspace()])
CHINESE = RougeScorer(MEASURES, tokenizer=BY_CHARACTER)
ARTICLE = [
    "It rained all morning.",
    "The council closed the old bridge.",
    "Nobody was hurt.",
    "Repairs will take two years.",
]


def plain_loop(scorer, sentences, reference, limit=None):
    chosen, best = [], 0.0
    while len(chosen) != limit:
        before = chosen
        for index in sorted(set(range(len(sentences))) - set(before)):
            trial = sorted([*before, index])
            scores = scorer.score(reference, "\n".join(sentences[each] for each in trial))
            score = scores["rouge1"].fmeasure + scores["rouge2"].fmeasure
            if score > best:
                chosen, best = trial, score
        if chosen is before:
            break
    return chosen


@pytest.mark.parametrize(
    ("sentences", "reference", "limit", "expected"),
    [
        (ARTICLE, "Repairs take two years, as council closes bridge", None, [1, 3]),
        (ARTICLE, "Repairs take two years, as council closes bridge", 1, [3]),
        (ARTICLE, "Repairs take two years", 0, []),
        (ARTICLE, "Penguins swim", None, []),
        (ARTICLE, "", None, []),
        ([], "Repairs take two years", None, []),
        (["...", "Bridge shut.", "Bridge shut!"], "bridge shut", None, [1]),
        (["今天下雨。", "市政府关闭了旧桥。", "无人受伤。"], "旧桥关闭", None, [1]),
    ],
)
def test_picks_the_sentences_nearest_the_reference(sentences, reference, limit, expected):
    assert greedy_selection(sentences, reference, limit) == expected


@pytest.mark.parametrize(
    ("scorer", "words"),
    [(ENGLISH, ["cat", "Cats", "ran", "the", "far", "off", "."]), (CHINESE, list("桥旧关闭了市"))],
)
@settings(max_examples=400)
@given(data=st.data())
def test_equals_a_plain_loop_over_rouge_score(scorer, words, data):
    # So few words make ties, repeats and bigrams across sentences common.
    def texts(longest):
        return st.lists(st.sampled_from(words), max_size=longest).map(" ".join)

    sentences = data.draw(st.lists(texts(4), min_size=3, max_size=8))
    reference = data.draw(texts(14))
    limit = data.draw(st.sampled_from([None, None, 2]))
    expected = plain_loop(scorer, sentences, reference, limit)
    assert greedy_selection(sentences, reference, limit) == expected
