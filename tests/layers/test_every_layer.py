"""What every public layer and model promises."""

import importlib.util
import os
import subprocess
import sys

import keras
import numpy as np
import pytest

from tests.equations import randomize
from tfsumm.gsm.encoder import Encoder
from tfsumm.gsm.global_gate import GlobalGate
from tfsumm.gsm.model import GSM
from tfsumm.gsm.self_match import SelfMatch
from tfsumm.layers.recurrence import Recurrence
from tfsumm.summarunner.classifier import SentenceClassifier
from tfsumm.summarunner.encoder import DocumentEncoder
from tfsumm.summarunner.model import SummaRuNNer
from tfsumm.training.weights import named_weights

chance = np.random.default_rng(0)
PRESENT = np.arange(5) < np.array([[3], [5]])
STATES = chance.normal(size=(2, 5, 6)).astype("float32")
WORDS = (chance.integers(1, 20, (2, 5, 4)) * PRESENT[:, :, None]).astype("int32")
WORDS[:, 1, 2:] = 0
PAIR = {"source": WORDS[:, :, 0], "target": WORDS[:, :, 1]}

# Each layer, its inputs, and the shape of its first output.
CASES = {
    "recurrence": (Recurrence, ("lstm", 4), (STATES, PRESENT), (2, 5, 8)),
    "document": (DocumentEncoder, (20, 3, 6), (WORDS, WORDS > 0), (2, 5, 6)),
    "classifier": (SentenceClassifier, (6, 4, 2), (STATES, STATES[:, 0], PRESENT), (2, 5)),
    "summarunner": (SummaRuNNer, (20, 3, 6), (WORDS,), (2, 5)),
    "match": (SelfMatch, (6,), (STATES, PRESENT), (2, 5, 6)),
    "gate": (GlobalGate, (6,), (STATES, STATES**2, PRESENT), (2, 5, 6)),
    "encoder": (Encoder, (8,), (STATES, PRESENT), (2, 5, 8)),
    "gsm": (GSM, (20, 3, 6), (PAIR,), (2, 5)),
}
every_layer = pytest.mark.parametrize("name", CASES)
both_models = pytest.mark.parametrize("name", ["summarunner", "gsm"])


def built(name, **options):
    kind, arguments, inputs, _ = CASES[name]
    layer = kind(*arguments, **options)
    layer(*inputs)
    return randomize(layer), inputs


def outputs(layer, inputs):
    results = keras.tree.flatten(layer(*inputs))
    return [keras.ops.convert_to_numpy(keras.ops.cast(result, "float32")) for result in results]


@every_layer
def test_shape_and_a_lasting_name_for_each_weight(name):
    layer, inputs = built(name)
    assert outputs(layer, inputs)[0].shape == CASES[name][3]
    assert set(map(id, named_weights(layer).values())) == set(map(id, layer.weights))


@every_layer
def test_padding_and_neighbours_change_nothing(name):
    layer, inputs = built(name)

    def first_row_unpadded(array):
        return array[:1, :3] if array.shape[1] == 5 else array[:1]

    alone = outputs(layer, keras.tree.map_structure(first_row_unpadded, inputs))
    for got, expected in zip(outputs(layer, inputs), alone, strict=True):
        np.testing.assert_allclose(first_row_unpadded(got), expected, atol=1e-5)


@every_layer
def test_is_rebuilt_from_its_config(name):
    layer, inputs = built(name)
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(layer))
    copy.set_weights(layer.get_weights())
    np.testing.assert_array_equal(outputs(copy, inputs)[0], outputs(layer, inputs)[0])


@every_layer
@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_is_close_to_float32(name, precision):
    (exact, inputs), (mixed, _) = built(name), built(name, dtype=precision)
    assert all(layer.dtype_policy.name == precision for layer in mixed._flatten_layers())
    got, expected = outputs(mixed, inputs)[0], outputs(exact, inputs)[0]
    np.testing.assert_allclose(got[PRESENT], expected[PRESENT], atol=0.15, rtol=0.05)


@both_models
def test_saves_as_a_keras_file(name, tmp_path):
    model, inputs = built(name)
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(outputs(loaded, inputs)[0], outputs(model, inputs)[0])


def fit_losses(name):
    model, inputs = built(name, dropout=0.1)
    model.compile(keras.optimizers.Adam(0.05), "mse")
    return model.fit(inputs[0], np.zeros((2, 5)), epochs=30, verbose=0).history["loss"]


@both_models
def test_learns_under_keras_fit(name):
    losses = fit_losses(name)
    assert losses[-1] < losses[0] / 3


@both_models
def test_randomness_follows_the_seed_alone(name):
    model, inputs = built(name, dropout=0.3)
    first, again, other = (
        model(*inputs, seed=np.array([7, step]), training=True) for step in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="needs JAX: pip install jax")
@both_models
def test_gives_the_same_on_jax_and_learns_there(name, tmp_path):
    script = (
        "from tests.layers.test_every_layer import *\n"
        f"np.savez(sys.argv[1], outputs(*built({name!r}))[0], fit_losses({name!r}))"
    )
    command = [sys.executable, "-c", script, tmp_path / "jax.npz"]
    subprocess.run(command, env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
    on_jax, losses = np.load(tmp_path / "jax.npz").values()
    np.testing.assert_allclose(on_jax[PRESENT], outputs(*built(name))[0][PRESENT], atol=1e-4)
    assert losses[-1] < losses[0] / 3
