"""Each ablation and rival of GSM against its own equations, written out in NumPy."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.equations import gru_step, linear, lstm_step, randomize, recur, sigmoid, softmax
from tests.gsm.test_equations import SIZE, SOURCE, TARGET, embed, global_gate, self_match
from tfsumm import architectures
from tfsumm.gsm.beam_search import Limits
from tfsumm.gsm.constraints import Rules
from tfsumm.gsm.signatures import headlines
from tfsumm.text.special_tokens import GAP, START, UNKNOWN
from tfsumm.training.weights import named_weights

NAMES = (*architectures.ABLATIONS, *architectures.RIVALS)
every_system = pytest.mark.parametrize("name", NAMES)


def built(name, precision="float32", **given):
    if name in architectures.ABLATIONS:
        given["track_copying"] = False
    settings = {"architecture": name, "embedding_size": 4, "hidden_size": 8, **given}
    recipe = architectures.recipe(architectures.settings_class(name).resolve(settings))
    return randomize(recipe.model(SIZE, precision)), recipe


def read_again(layer, x, h):
    ends = np.tile(np.hstack([h[0], h[-1]]), (len(h), 1))
    return recur(layer.second_rnn, np.hstack([x, h, ends]))


def r_net(layer, x, v):
    scores = [
        linear(layer.score, np.tanh(linear(layer.key, v) + linear(layer.query, v_t)))[:, 0]
        for v_t in v
    ]
    both = np.hstack([v, softmax(np.array(scores)) @ v])
    return recur(layer.second_rnn, sigmoid(linear(layer.gate, both)) * both)


def convolve(layer, h):
    taps = np.split(layer.kernel.numpy(), layer.kernel.shape[0] // h.shape[1])
    padded = np.pad(h, [(len(taps) // 2,) * 2, (0, 0)])
    sums = [sum(padded[t + k] @ tap for k, tap in enumerate(taps)) for t in range(len(h))]
    return np.maximum(np.array(sums) + layer.bias.numpy(), 0)


def cgu(layer, x, h):
    wide = convolve(layer.wide, convolve(layer.wide_inner, h))
    g = linear(layer.join, np.hstack([convolve(layer.narrow, h), convolve(layer.middle, h), wide]))
    return h * sigmoid(softmax(g @ linear(layer.key, g).T / np.sqrt(8)) @ g)


def gated_input(layer, x):
    state, states = (np.zeros(8),) * 2, []
    for word in x:
        judged = np.maximum(linear(layer.judge, np.hstack([word, state[0]])), 0)
        state = lstm_step(layer.cell, sigmoid(linear(layer.gate, judged)) * word, state)
        states.append(state[0])
    return np.array(states)


REFINEMENTS = {
    "read-again": read_again,
    "seq2seq-gate": lambda layer, x, h: global_gate(layer.gate, h, h),
    "seq2seq-match": lambda layer, x, h: self_match(layer.match, h, 8**-0.5),
    "r-net": r_net,
    "cgu": cgu,
}


def attend(decoder, h, s):
    joint = linear(decoder.attention_key, h) + linear(decoder.attention_query, s)
    attention = softmax(linear(decoder.attention_score, np.tanh(joint))[:, 0])
    return attention, attention @ h


def logits(decoder, *features):
    return linear(decoder.vocabulary, np.tanh(linear(decoder.readout, np.hstack(features))))


def generated(scores, token):
    return softmax(scores)[token if token < SIZE else UNKNOWN]


def copied(generating, copying, source, token):
    return (generating[token] if token < SIZE else 0) + copying[source == token].sum()


# Each takes the steps as (y_{i-1}, its vector, y_i), and gives each P(y_i) and the penalty.


def plain(decoder, h, source, steps):
    state, found = (h[-1],), []
    for _, y, wanted in steps:
        state = gru_step(decoder.cell, y, state)
        found.append(generated(logits(decoder, y, state[0]), wanted))
    return found, 0


def attentive(cell, gist, switch=False, relevance=0):
    def decode(decoder, h, source, steps):
        first = np.tanh(linear(decoder.bridge, gist(h)))
        state, found = (first, np.zeros_like(first)), []
        for _, y, wanted in steps:
            attention, c = attend(decoder, h, state[0])
            state = cell(decoder.cell, np.hstack([y, c]), state)
            scores = logits(decoder, y, state[0], c)
            if switch:
                p = sigmoid(linear(decoder.switch, np.hstack([state[0], c])))[0]
                found.append(copied((1 - p) * softmax(scores), p * attention, source, wanted))
            else:
                found.append(generated(scores, wanted))
        summary = state[0] - first
        cosine = first @ summary / np.linalg.norm(first) / np.linalg.norm(summary)
        return found, -relevance * cosine

    return decode


def copynet(decoder, h, source, steps):
    state, copying, found = (np.tanh(linear(decoder.bridge, h[-1])),), np.zeros(len(h)), []
    for last, y, wanted in steps:
        rho = copying * (source == last)
        zeta = rho / rho.sum() @ h if rho.any() else np.zeros(h.shape[1])
        c = attend(decoder, h, state[0])[1]
        state = gru_step(decoder.cell, np.hstack([y, zeta, c]), state)
        psi = np.tanh(linear(decoder.copy_key, h)) @ state[0]
        both = softmax(np.hstack([logits(decoder, y, state[0], c), psi]))
        generating, copying = np.split(both, [SIZE])
        found.append(copied(generating, copying, source, wanted))
    return found, 0


def drgd(decoder, h, source, steps):
    lower = upper = np.tanh(linear(decoder.bridge, h.mean(0)))
    z, found, divergence = np.zeros(8), [], 0
    for _, y, wanted in steps:
        e = sigmoid(linear(decoder.inference, np.hstack([y, z, lower])))
        z, log_variance = np.split(linear(decoder.moments, e), 2)
        divergence -= np.sum(1 + log_variance - z**2 - np.exp(log_variance)) / 2
        (lower,) = gru_step(decoder.lower_cell, y, (lower,))
        (upper,) = gru_step(decoder.cell, np.hstack([y, attend(decoder, h, lower)[1]]), (upper,))
        found.append(generated(logits(decoder, z, upper), wanted))
    return found, divergence


def last(h):
    return h[-1]


def mean(h):
    return h.mean(0)


WITH_SWITCH = attentive(lstm_step, mean, switch=True)
# The first recurrence's cell, its directions, and the decoder.
EQUATIONS = {
    "rnn": ("gru", 1, plain),
    "rnn-context": ("gru", 1, attentive(gru_step, last)),
    "srb": ("lstm", 1, attentive(lstm_step, last, relevance=0.5)),
    "copynet": ("gru", 2, copynet),
    "drgd": ("gru", 2, drgd),
    "r-net": ("gru", 2, attentive(lstm_step, mean)),
    "cgu": ("lstm", 2, attentive(lstm_step, mean)),
    "uni-seq2seq": ("lstm", 1, WITH_SWITCH),
    **dict.fromkeys(architectures.ABLATIONS[1:], ("lstm", 2, WITH_SWITCH)),
}


@every_system
def test_probabilities_and_loss_equal_the_papers(name):
    model, recipe = built(name, **({"relevance": 0.5} if name == "srb" else {}))
    cell, directions, decode = EQUATIONS[name]
    if name != "srb":
        assert (model.encoder.rnn.cell, 8 // model.encoder.rnn.units) == (cell, directions)
    found, loss = model({"source": SOURCE, "target": TARGET}).numpy(), 0
    for row, source, target in zip(found, SOURCE, TARGET, strict=True):
        source, target = source[source > 0], target[target > 0]
        x = np.array([embed(model, token) for token in source])
        h = gated_input(model.encoder, x) if name == "srb" else recur(model.encoder.rnn, x)
        h = REFINEMENTS[name](model.encoder, x, h) if name in REFINEMENTS else h
        steps = [(a, embed(model, a), b) for a, b in zip([START, *target], target, strict=False)]
        expected, penalty = decode(model.decoder, h, source, steps)
        np.testing.assert_allclose(row[: len(target)], np.log(expected), atol=1e-4)
        loss += penalty - np.log(expected).sum()
    total, count = recipe.loss(model, {"source": SOURCE, "target": TARGET}, None)
    assert (total.numpy(), count.numpy()) == (pytest.approx(loss, rel=1e-4), 6)


@every_system
def test_beam_search_scores_what_training_does(name):
    model, source = built(name)[0], tf.constant(SOURCE)
    limits = Limits(*tf.constant([[3, 3], [2, 2], [3, 3]]))
    free = (np.arange(SIZE) > GAP - 2).astype("float32")
    beams = headlines(model, source, None, limits, Rules(free), 0.0)
    forced = model({"source": tf.repeat(source, 3, 0), "target": tf.reshape(beams.tokens, [6, -1])})
    np.testing.assert_allclose(beams.scores.numpy().ravel(), forced.numpy().sum(1), atol=1e-4)


@every_system
def test_every_weight_has_a_name_and_learns_in_mixed_precision(name):
    model, recipe = built(name, "mixed_bfloat16", sampling=0.5)
    assert set(map(id, named_weights(model).values())) == set(map(id, model.weights))
    with tf.GradientTape() as tape:
        total = recipe.loss(model, {"source": SOURCE, "target": TARGET}, tf.constant([1, 2]))[0]
    for gradient in tape.gradient(total, model.trainable_weights):
        assert 0 < tf.linalg.global_norm([gradient]) < np.inf


@every_system
def test_saves_as_a_keras_file_and_explains_what_it_says(name, tmp_path):
    model, pair = built(name)[0], {"source": SOURCE, "target": TARGET}
    expected = model(pair)
    model.save(tmp_path / "model.keras")
    np.testing.assert_array_equal(keras.saving.load_model(tmp_path / "model.keras")(pair), expected)
    assert set(model.explain(SOURCE, TARGET)) == {*model.encoder.EXPLAINS, *model.decoder.EXPLAINS}


def test_drgd_draws_its_latent_vector_in_training_with_the_variance_that_it_states():
    model = built("drgd", dropout=0)[0]
    many = [np.repeat(array[1:], 4000, 0) for array in (SOURCE, TARGET)]
    reading = model.follow(many[1], *model.encode(many[0]), tf.constant([1, 2]))[0]
    noise = ((reading.latent - reading.mean) / np.exp(reading.log_variance / 2)).numpy()
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.02)
    assert abs(np.corrcoef(noise[:, 0].ravel(), noise[:, 1].ravel())[0, 1]) < 0.03


def test_a_model_that_cannot_copy_starts_from_zipfs_law():
    chances = softmax(built("rnn")[1].model(5000, "float32").decoder.vocabulary.bias.numpy())
    assert chances[200] / chances[2000] == pytest.approx(10, rel=0.1)
