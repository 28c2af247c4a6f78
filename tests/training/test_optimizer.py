import keras
import numpy as np
import pytest
import tensorflow as tf

from tfsumm.gsm.settings import GsmSettings
from tfsumm.training.optimizer import Optimizer, learning_rate
from tfsumm.training.progress import Progress


def settings(**given):
    return GsmSettings.resolve({"architecture": "gsm", **given})


@pytest.mark.parametrize(
    ("name", "stock"),
    [
        ("adam", lambda: keras.optimizers.Adam(0.5, epsilon=1e-8)),
        ("adadelta", lambda: keras.optimizers.Adadelta(0.5, epsilon=1e-6)),
    ],
)
def test_updates_equal_those_of_keras_and_the_average_follows_them(name, stock):
    chance, stock = np.random.default_rng(0), stock()
    ours, theirs = (
        tf.Variable(np.ones((4, 3), "float32")),
        keras.Variable(np.ones((4, 3), "float32")),
    )
    optimizer, average = Optimizer({"w": ours}, settings(optimizer=name, averaging=0.5)), 0
    for step in range(1, 16):
        rows = tf.IndexedSlices(
            tf.constant(chance.normal(size=(1, 3)), "float32"),
            tf.constant([step % 4]),
            tf.constant([4, 3]),
        )
        optimizer.apply([rows], tf.constant(step), tf.constant(0.5))
        stock.apply([tf.convert_to_tensor(rows)], [theirs])
        average += max(0.5, 10 / (9 + step)) * (theirs.numpy() - average)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    np.testing.assert_allclose(optimizer.averages()["w"], average, atol=1e-4)


def test_the_papers_rate_is_halved_every_epoch_from_the_eighth():
    rates = [learning_rate(settings(preset="paper"), 10**6, epoch) for epoch in (1, 7, 8, 9)]
    assert rates == pytest.approx([0.001, 0.001, 0.0005, 0.00025])


def test_the_small_rate_rises_holds_and_falls():
    small = settings(learning_rate=1, warmup_steps=10, decay_steps=100)
    assert [learning_rate(small, step, 1) for step in (1, 10, 100, 400)] == [0.1, 1, 1, 0.5]


def test_early_stopping_counts_only_scheduled_validations_and_the_best_is_kept():
    progress, verdicts = Progress(), []
    for loss, scheduled in [
        (3, True),
        (2, True),
        (2.5, True),
        (1, False),
        (2.6, False),
        (2.1, True),
    ]:
        progress.step += 100
        best = progress.record_validation(loss, scheduled)
        verdicts.append((best, progress.has_stalled(settings(patience=2))))
    assert [best for best, _ in verdicts] == [True, True, False, True, False, False]
    assert [stalled for _, stalled in verdicts] == [False] * 5 + [True]
    assert not progress.has_stalled(settings(patience=0))
