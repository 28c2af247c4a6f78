import numpy as np
import pytest
import tensorflow as tf

from tests.equations import randomize
from tests.gsm.test_equations import SIZE, SOURCE, TARGET
from tfsumm import architectures
from tfsumm.evaluation.rouge import rouge as reported_rouge
from tfsumm.gsm.model import GSM
from tfsumm.gsm.rouge_loss import SAMPLES, SPARE_STEPS, of_rows, rouge, rouge_loss, write
from tfsumm.text.special_tokens import END, GAP, PAD, UNKNOWN

SEED = tf.constant([1, 2])


def test_the_reward_is_the_rouge_that_is_reported():
    chance = np.random.default_rng(0)
    ours, theirs = (
        [[*chance.choice([GAP, 5, 6, 7, 8], chance.integers(9)), 5, END] for _ in range(100)]
        for _ in range(2)
    )

    def text(tokens):
        return "".join(" " if token <= GAP else chr(0x4E00 + token) for token in tokens)

    pairs = zip(ours, theirs, strict=True)
    expected = [np.mean(reported_rouge([text(b)], text(a))[:2]) / 100 for a, b in pairs]
    found = rouge(*(tf.ragged.constant(rows, tf.int32).to_tensor() for rows in (ours, theirs)))
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert rouge(tf.constant([[UNKNOWN, END]]), tf.constant([[UNKNOWN, END]])).numpy() == [0]


def test_samples_follow_the_sharpened_probabilities_and_stop_at_the_end():
    model, count = randomize(GSM(SIZE, 4, 6, track_copying=True)), 4000
    memory, state = model.encode(SOURCE[:1])
    chances = model.follow(TARGET[:1], memory, state)[1].of_all().numpy()[0, 0] ** 1.5
    repeated = tuple(tf.repeat(part, count, 0) for part in state)
    samples = write(model, memory, repeated, count, 3, SEED).numpy()
    shares = np.bincount(samples[:, 0], minlength=len(chances)) / count
    np.testing.assert_allclose(shares, chances / chances.sum(), atol=0.03)
    assert set(samples[samples[:, 0] == END, 1:].flat) == {PAD}


@pytest.mark.parametrize("spread", [0.3, 3.0])  # samples that all differ, and many that are equal
def test_the_gradient_is_the_plain_policy_gradient_of_every_sample(spread):
    model = randomize(GSM(SIZE, 4, 6), spread=spread)
    source, target = (tf.tile(tf.constant(rows, tf.int32), [6, 1]) for rows in (SOURCE, TARGET))
    rows = tf.range(12 * SAMPLES) // SAMPLES
    with tf.GradientTape(persistent=True) as tape:
        memory, state = model.encode(source)
        loss = rouge_loss(model, memory, state, target, SEED)
        most = target.shape[1] + SPARE_STEPS
        samples = write(model, memory, of_rows(state, rows), SAMPLES, most, SEED)
        rewards = tf.reshape(rouge(samples, tf.gather(target, rows)), [-1, SAMPLES])
        others = (tf.reduce_sum(rewards, 1, keepdims=True) - rewards) / (SAMPLES - 1)
        likelihoods = model({"source": tf.gather(source, rows), "target": samples})
        plain = -tf.reshape(rewards - others, [-1, 1]) * likelihoods / SAMPLES
    found, expected = (tape.gradient(x, model.decoder.readout.kernel) for x in (loss, plain))
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_it_alone_teaches_a_model_its_references():
    model = randomize(GSM(SIZE, 4, 6), spread=0.1)
    source, target = (tf.constant([row] * 16) for row in ([5, 6, 7, 8], [7, 5, END]))

    @tf.function(autograph=False)
    def learn(step):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(rouge_loss(model, *model.encode(source), target, SEED + step))
        weights = model.trainable_weights
        for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True):
            weight.assign_sub(0.02 * tf.sign(tf.convert_to_tensor(gradient)))
        return loss

    losses = [learn(tf.constant(step)).numpy() for step in range(150)]
    assert losses[0] > 0.75
    assert rouge_loss(model, *model.encode(source), target, None)[0].numpy() == pytest.approx(0)


def test_a_finishing_run_is_validated_on_rouge_alone():
    given = {"architecture": "gsm", "embedding_size": 4, "hidden_size": 6, "rouge_weight": 200}
    recipe = architectures.recipe(architectures.settings_class("gsm").resolve(given))
    model, batch = randomize(recipe.model(SIZE, "float32")), {"source": SOURCE, "target": TARGET}
    greedy = rouge(write(model, *model.encode(SOURCE), 1, 12, None), TARGET).numpy()
    assert list(map(float, recipe.loss(model, batch, None))) == pytest.approx([sum(1 - greedy), 2])
    assert recipe.loss(model, batch, SEED)[0] > 200
