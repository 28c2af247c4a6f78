import numpy as np
import pytest
import tensorflow as tf

from tests.equations import linear, lstm_step, randomize, recur, sigmoid, softmax
from tfsumm.gsm.model import GSM
from tfsumm.layers import gradients
from tfsumm.text.special_tokens import END, START, UNKNOWN

SIZE = 12
SOURCE = np.array([[5, SIZE + 1, 6, 5, SIZE + 1, SIZE + 5], [7, 8, 9, 0, 0, 0]], "int32")
TARGET = np.array([[SIZE + 1, 5, 11, END], [UNKNOWN, END, 0, 0]], "int32")
PAIR = {"source": SOURCE, "target": TARGET}


def embed(model, token):
    return model.embedding.embeddings.numpy()[token if token < SIZE else UNKNOWN]


def self_match(layer, h, scale):
    both = np.hstack([h, softmax(h @ h.T * scale) @ h])
    r, g = np.tanh(linear(layer.fusion, both)), sigmoid(linear(layer.fusion_gate, both))
    return recur(layer.rnn, np.hstack([h, g * r + (1 - g) * h]))


def global_gate(layer, h, matched):
    q, k, v = linear(layer.query, h), linear(layer.key, matched), linear(layer.value, matched)
    return matched * sigmoid(softmax(q @ k.T / np.sqrt(h.shape[1])) @ v)


def encode(model, source, scale=1.0):
    h = recur(model.encoder.rnn, np.array([embed(model, token) for token in source]))
    return global_gate(model.encoder.gate, h, self_match(model.encoder.match, h, scale))


def log_probabilities(model, source, target, feeds_own=False):
    decoder, memory = model.decoder, encode(model, source)
    s = np.tanh(linear(decoder.bridge, memory.mean(0)))
    state, token, found = (s, np.zeros_like(s)), START, []
    for wanted in target:
        joint = linear(decoder.attention_key, memory) + linear(decoder.attention_query, state[0])
        attention = softmax(linear(decoder.attention_score, np.tanh(joint))[:, 0])
        y, c = embed(model, token), attention @ memory
        state = lstm_step(decoder.cell, np.hstack([y, c]), state)
        readout = np.tanh(linear(decoder.readout, np.hstack([y, state[0], c])))
        p = sigmoid(linear(decoder.switch, np.hstack([state[0], c])))[0]
        probability = np.zeros(SIZE + len(source))
        probability[:SIZE] = (1 - p) * softmax(linear(decoder.vocabulary, readout))
        np.add.at(probability, source, p * attention)
        found.append(np.log(probability[wanted]))
        token = probability.argmax() if feeds_own else wanted
    return found


@pytest.mark.parametrize(("scaled", "scale"), [(False, 1.0), (True, 6**-0.5)])
def test_encoder_self_match_and_gate_equal_the_paper(scaled, scale):
    model = randomize(GSM(SIZE, 4, 6, scaled_match=scaled), spread=1.0)
    states = model.encode(SOURCE)[0].states
    for row, source in enumerate(SOURCE):
        expected = encode(model, source[source > 0], scale)
        np.testing.assert_allclose(states[row, : len(expected)], expected, atol=1e-5)


@pytest.mark.parametrize("sampling", [0.0, 1.0])
def test_decoder_copy_switch_and_scheduled_sampling_equal_the_paper(sampling):
    model = randomize(GSM(SIZE, 4, 6, sampling=sampling))
    found = model(PAIR, seed=np.array([1, 2]), training=True).numpy()
    assert not found[TARGET == 0].any()
    for row, source, target in zip(found, SOURCE, TARGET, strict=True):
        expected = log_probabilities(model, source[source > 0], target[target > 0], sampling == 1)
        np.testing.assert_allclose(row[: len(expected)], expected, atol=1e-4)


def test_scheduled_sampling_happens_at_its_rate_and_only_in_training():
    model = randomize(GSM(SIZE, 4, 6, sampling=0.25))
    many = {"source": np.repeat(SOURCE[1:], 2000, 0), "target": np.repeat(TARGET[1:], 2000, 0)}
    forced, sampled = model(many), model(many, seed=np.array([3, 4]), training=True)
    assert np.ptp(forced, axis=0).max() < 1e-5
    assert np.mean(np.abs(sampled - forced)[:, 1] > 1e-4) == pytest.approx(0.25, abs=0.03)


def test_the_loops_quick_gradient_equals_the_stock_one(monkeypatch):
    model = randomize(GSM(SIZE, 4, 6))

    def gradient():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(PAIR))
        return [tf.convert_to_tensor(g) for g in tape.gradient(loss, model.trainable_weights)]

    quick = tf.function(gradient, autograph=False).get_concrete_function()
    monkeypatch.setattr(gradients, "on_tensorflow_cpu", lambda: False)
    stock = tf.function(lambda: gradient(), autograph=False).get_concrete_function()
    uses = ["FewRowMatMul" in str(function.graph.as_graph_def()) for function in (quick, stock)]
    assert uses == [True, False]
    for got, expected in zip(quick(), stock(), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-5)
