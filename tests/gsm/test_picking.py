import numpy as np
import pytest
import tensorflow as tf

from tfsumm.gsm.picking import drawn, largest


@pytest.mark.parametrize(("size", "count"), [(17, 16), (64, 1), (1000, 5), (1025, 16)])
def test_the_largest_by_blocks_are_the_largest(size, count):
    values = np.random.default_rng(0).random((2, 3, size), "float32")
    values[0, 0, -count:] += 1  # all in the last blocks
    best, ids = largest(tf.constant(values), tf.constant(count))
    np.testing.assert_array_equal(ids, np.argsort(-values)[:, :, :count])
    np.testing.assert_array_equal(best, np.take_along_axis(values, ids.numpy(), 2))


@pytest.mark.parametrize("size", [5, 64, 1000])
def test_a_draw_by_blocks_is_the_plain_one(size):
    chance = np.random.default_rng(0)
    odds = chance.integers(3, size=(20, 4, size)).astype("float32")  # whole, so nothing rounds
    odds[:, :, 0] = 1
    draws = chance.random((20, 4, 1), "float32")
    ends = odds.cumsum(2)
    expected = (ends < draws * ends[:, :, -1:]).sum(2)
    np.testing.assert_array_equal(drawn(tf.constant(odds), tf.constant(draws)), expected)
