import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.equations import randomize, recur
from tfsumm.layers import recurrence
from tfsumm.layers.recurrence import Recurrence

LENGTHS = [3, 0, 7, 1, 7, 4]
PRESENT = np.arange(8) < np.array(LENGTHS)[:, None]
INPUTS = np.random.default_rng(1).normal(size=(6, 8, 5)).astype("float32")
CELLS = ["gru", "gru_cudnn", "lstm"]


def built(cell, bidirectional=True):
    layer = Recurrence(cell, 4, bidirectional)
    layer.build(INPUTS.shape)
    return randomize(layer)


def stock(layer, inputs):
    """Keras's own masking, on the same weights."""
    backwards = layer.backwards(inputs[:, ::-1], mask=tf.constant(PRESENT[:, ::-1]))[:, ::-1]
    both = tf.concat([layer.forwards(inputs, mask=tf.constant(PRESENT)), backwards], 2)
    return both * PRESENT[:, :, None]


@pytest.fixture(params=["packed", "padded"])
def path(request, monkeypatch):
    """`padded` is what a GPU and the other backends run."""
    monkeypatch.setattr(recurrence, "on_tensorflow_cpu", lambda: request.param == "packed")


def with_gradients(function, layer, inputs):
    @tf.function(autograph=False)
    def run(inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = function(inputs)
            loss = tf.reduce_sum(tf.sin(3 * outputs))
        gradients = tape.gradient(loss, [inputs, *(weight.value for weight in layer.weights)])
        return [outputs, *map(tf.convert_to_tensor, gradients)]

    return run(tf.constant(inputs))


@pytest.mark.parametrize(
    ("cell", "bidirectional"), [("gru", True), ("lstm", True), ("lstm", False)]
)
def test_equals_its_equations_and_is_zero_on_padding(path, cell, bidirectional):
    layer = built(cell, bidirectional)
    states = layer(INPUTS, PRESENT).numpy()
    assert not states[~PRESENT].any()
    for row, length in enumerate(LENGTHS):
        if length:
            expected = recur(layer, INPUTS[row, :length])
            np.testing.assert_allclose(states[row, :length], expected, atol=1e-5)


@pytest.mark.parametrize("cell", CELLS)
def test_states_and_gradients_equal_those_of_keras(path, cell):
    layer = built(cell)
    ours = with_gradients(lambda x: layer(x, PRESENT, training=True), layer, INPUTS)
    theirs = with_gradients(lambda x: stock(layer, x), layer, INPUTS)
    for got, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-4)


def test_average_and_its_gradients_equal_the_mean_of_the_states(path):
    layer, table = built("gru"), INPUTS[0, :4]
    ids = np.random.default_rng(2).integers(0, 4, PRESENT.shape).astype("int32")
    counts = np.maximum(LENGTHS, 1).astype("float32")[:, None]
    ours = with_gradients(
        lambda x: layer.average(ids, lambda i: tf.gather(x, i), PRESENT, True), layer, table
    )
    theirs = with_gradients(
        lambda x: tf.reduce_sum(stock(layer, tf.gather(x, ids)), 1) / counts, layer, table
    )
    for got, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-4)


def test_a_batch_of_nothing_but_padding_gives_zeros():
    states = built("lstm")(INPUTS, np.zeros_like(PRESENT))
    np.testing.assert_array_equal(states, np.zeros((6, 8, 8)))


def test_trains_inside_someone_elses_model():
    inputs, present = keras.Input((8, 5)), keras.Input((8,), dtype="bool")
    model = keras.Model([inputs, present], Recurrence("gru", 4)(inputs, present))
    model.compile(keras.optimizers.Adam(0.05), "mse")
    losses = model.fit([INPUTS, PRESENT], np.zeros((6, 8, 8)), epochs=20, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 10
