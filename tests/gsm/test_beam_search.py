import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.equations import randomize
from tfsumm.gsm.beam_search import Limits
from tfsumm.gsm.constraints import Rules
from tfsumm.gsm.model import GSM
from tfsumm.gsm.signatures import headlines
from tfsumm.text.special_tokens import END, GAP, PAD

SIZE = 20
MODEL = randomize(GSM(SIZE, 4, 6, track_copying=True), spread=1.0)
ORDINARY = list(range(GAP + 1, SIZE))


def search(sources, limits, free=ORDINARY, length_penalty=1.0, **rules):
    """For each source, its (tokens, score) pairs. `limits` has (beam, least, most) for each."""
    mask = np.isin(np.arange(SIZE), [END, *free]).astype("float32")
    limits = Limits(*tf.constant(np.array(limits, "int32").T))
    source = tf.ragged.constant(sources).to_tensor()
    beams = headlines(MODEL, source, None, limits, Rules(mask, **rules), length_penalty)
    return [
        [(tuple(t[t != PAD]), score) for t, score in zip(*row, strict=True) if score > -np.inf]
        for row in zip(beams.tokens.numpy(), beams.scores.numpy(), strict=True)
    ]


def teacher_forced(source, hypotheses, penalty=1.0):
    pair = {
        "source": tf.constant([source] * len(hypotheses)),
        "target": tf.ragged.constant(hypotheses).to_tensor(),
    }
    return MODEL(pair).numpy().sum(1) / np.array(list(map(len, hypotheses))) ** penalty


def has_repeat(tokens, size):
    ngrams = [tokens[i : i + size] for i in range(len(tokens) - size + 1)]
    return bool(size) and len(set(ngrams)) < len(ngrams)


@pytest.mark.parametrize(
    ("least", "most", "ngram", "penalty"),
    [(1, 3, 0, 1.0), (1, 3, 0, 0.0), (4, 4, 0, 1.0), (2, 3, 2, 0.6)],
)
def test_a_wide_enough_beam_equals_exhaustive_search(least, most, ngram, penalty):
    source, tokens = [7, SIZE + 1, 7], (7, SIZE + 1)
    every = [
        (*body, END)
        for length in range(least, most + 1)
        for body in itertools.product(tokens, repeat=length)
        if not has_repeat(body, ngram)
    ]
    scores = teacher_forced(source, every, penalty)
    (found,) = search(
        [source], [(16, least, most)], [], no_repeat_ngram=ngram, length_penalty=penalty
    )
    assert [tokens for tokens, _ in found] == [every[i] for i in np.argsort(-scores)]
    np.testing.assert_allclose([score for _, score in found], np.sort(scores)[::-1], atol=1e-4)


@pytest.mark.parametrize("ngram", [0, 1, 2, 3])
def test_scores_equal_teacher_forced_ones_and_the_limits_hold(ngram):
    source = [9, SIZE + 1, 12, 5, SIZE + 4]
    (found,) = search([source], [(4, 9, 12)], no_repeat_ngram=ngram)
    hypotheses, scores = zip(*found, strict=True)
    assert len(set(hypotheses)) == 4
    np.testing.assert_allclose(scores, teacher_forced(source, hypotheses), atol=1e-4)
    assert all(9 <= len(tokens) - 1 <= 12 and tokens[-1] == END for tokens in hypotheses)
    assert any(has_repeat(tokens, ngram or 3) for tokens in hypotheses) == (ngram == 0)


def test_each_row_keeps_its_own_limits_whatever_its_neighbours_are():
    sources = [[9, 10, 11, 12, 13, 14], [SIZE, 6], [15], [8, 8, SIZE + 2]]
    limits = [(1, 1, 3), (16, 2, 9), (3, 6, 6), (5, 1, 1)]
    for source, own, together in zip(sources, limits, search(sources, limits), strict=True):
        (alone,) = search([source], [own])
        assert len(alone) == own[0]
        assert [tokens for tokens, _ in together] == [tokens for tokens, _ in alone]


def test_a_gap_is_never_first_or_doubled():
    (found,) = search([[7]], [(16, 1, 4)], [GAP], no_repeat_ngram=0)
    written = {"".join("_" if t == GAP else "x" for t in tokens[:-1]) for tokens, _ in found}
    assert written == {"x", "xx", "x_", "xxx", "xx_", "x_x", "xxxx", "xxx_", "xx_x", "x_xx", "x_x_"}


def test_a_token_is_doubled_only_as_the_source_doubles_it_and_a_pair_never():
    (found,) = search([[7, 7, 8]], [(16, 4, 4)], [], no_repeat_ngram=0, no_stutter=True)
    written = {"".join(map(str, tokens[:-1])) for tokens, _ in found}
    # Nothing may follow 878, so it ends short of the least length.
    assert written == {"7777", "7778", "7787", "7877", "8777", "8778", "878"}


def test_brackets_and_quotes_are_closed_before_the_end():
    (found,) = search([[7, 8, 9]], [(16, 1, 3)], [], brackets=((7, 8), (9, 9)))
    written = ["".join('()"'[token - 7] for token in tokens[:-1]) for tokens, _ in found]
    assert {text for text in written if len(text) < 3} == {"()", '""'}
    assert not any("((" in text or text.startswith((")", '")')) for text in written)
