import numpy as np
import tensorflow as tf

from tests.equations import linear, randomize, recur, sigmoid, softmax
from tfsumm.summarunner.abstractive.model import AbstractiveSummaRuNNer
from tfsumm.summarunner.model import SummaRuNNer
from tfsumm.summarunner.overlap import BANDS, OPENING, overlap
from tfsumm.text.special_tokens import END, START, UNKNOWN

DOCUMENTS = [
    [[5, 6, 7], [8], [9, 5], [6, 6, 6, 7], [10], [11, 12], [5]],
    [[12, 11], [1, 9, 8]],
]


def padded(documents):
    words = np.zeros((len(documents), 8, 5), "int32")
    for row, document in enumerate(documents):
        for place, sentence in enumerate(document):
            words[row, place, : len(sentence)] = sentence
    return words


def encode(encoder, document, features=None):
    table = encoder.embed.embeddings.numpy()
    pooled = np.array([recur(encoder.word_rnn, table[sentence]).mean(0) for sentence in document])
    if features is not None:
        pooled = np.hstack([pooled, np.tanh(linear(encoder.features, features))])
    states = recur(encoder.sentence_rnn, pooled)
    return np.tanh(linear(encoder.sentence, states)), np.tanh(
        linear(encoder.document, states.mean(0))
    )


def classify(classifier, sentences, document):
    summary, rows = np.zeros_like(document), []
    for j, h in enumerate(sentences):
        position = classifier.position.embeddings.numpy()[min(j, classifier.positions - 1)]
        segment = classifier.segment.embeddings.numpy()[j * classifier.segments // len(sentences)]
        terms = [
            linear(classifier.content, h)[0],
            h @ classifier.salience.kernel.numpy().T @ document,
            -h @ classifier.novelty.kernel.numpy() @ np.tanh(summary),
            linear(classifier.absolute_position, position)[0],
            linear(classifier.relative_position, segment)[0],
            classifier.bias.numpy(),
        ]
        summary = summary + h * sigmoid(sum(terms))
        rows.append(terms)
    return np.array(rows)


def test_encoder_and_all_six_terms_equal_the_paper():
    model = randomize(SummaRuNNer(13, 4, 5, positions=5, segments=3))
    words = padded(DOCUMENTS)
    sentences, documents = model.encoder(words, words > 0)
    terms, logits = np.stack(model.terms(words), 2), model(words).numpy()
    for row, document in enumerate(DOCUMENTS):
        h, d = encode(model.encoder, document)
        np.testing.assert_allclose(sentences[row, : len(h)], h, atol=1e-5)
        np.testing.assert_allclose(documents[row], d, atol=1e-5)
        expected = classify(model.classifier, h, d)
        np.testing.assert_allclose(terms[row, : len(h)], expected, atol=1e-4)
        np.testing.assert_allclose(logits[row, : len(h)], expected.sum(1), atol=1e-4)


def test_features_join_each_sentences_mean_state():
    model = randomize(SummaRuNNer(13, 4, 5, feature_size=3))
    features = np.random.default_rng(0).normal(size=(2, 8, 3)).astype("float32")
    logits = model({"words": padded(DOCUMENTS), "features": features}).numpy()
    for row, document in enumerate(DOCUMENTS):
        h, d = encode(model.encoder, document, features[row, : len(document)])
        expected = classify(model.classifier, h, d).sum(1)
        np.testing.assert_allclose(logits[row, : len(h)], expected, atol=1e-4)


def counted_overlap(document, j, vocabulary_size):
    counts = np.zeros((3, 4, 5))
    for n in (1, 2, 3):
        ngrams = [[s[i : i + n] for i in range(len(s) - n + 1)] for s in document]
        for ngram in ngrams[j]:
            holders = [k for k, own in enumerate(ngrams) if ngram in own]
            new, shared = holders[0] == j, len(holders) > 1
            weight = shared * np.log(sum(own.count(ngram) for own in ngrams))
            band = np.digitize(max(ngram), BANDS) if max(ngram) < vocabulary_size else 3
            counts[n - 1, band] += [1, new, weight, new * weight, shared and holders[0] < OPENING]
    length = len(document[j])
    return np.hstack([counts.ravel() / 10, 3 * counts.ravel() / length, np.log(length) - 3])


def test_overlap_counts_within_each_document_alone():
    chance, ids = np.random.default_rng(0), [5, 5, 5, 6, 100, 1000, 2000, 2001]
    documents = [
        [chance.choice(ids, chance.integers(1, 6)).tolist() for _ in range(count)]
        for count in (8, 1, 6, 8)
    ]
    found = overlap(padded(documents), 2000).numpy()
    for row, document in enumerate(documents):
        expected = [counted_overlap(document, j, 2000) for j in range(len(document))]
        np.testing.assert_allclose(found[row, : len(document)], expected, atol=1e-5)


def test_abstractive_training_equals_its_equations_and_reaches_every_weight():
    model = randomize(AbstractiveSummaRuNNer(13, 10, embedding_size=4, hidden_size=5))
    target = np.array([[5, 12, 9, END], [7, END, 0, 0]], "int32")
    with tf.GradientTape() as tape:
        losses, penalties = model.training_losses(padded(DOCUMENTS), target)
    assert all(tf.linalg.global_norm([g]) > 0 for g in tape.gradient(losses, model.weights))
    decoder, table = model.decoder, model.encoder.embed.embeddings.numpy()
    for found, penalty, document, words in zip(losses, penalties, DOCUMENTS, target, strict=True):
        h, d = encode(model.encoder, document)
        p, q = sigmoid(classify(model.classifier, h, d).sum(1)), min(3 / len(h), 0.5)
        divergence = q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p))
        np.testing.assert_allclose(penalty, 0.03 * divergence.sum(), atol=1e-5)
        s, words = p @ h / p.sum(), words[words > 0]
        inputs = np.array([np.hstack([table[word], s]) for word in [START, *words[:-1]]])
        f = np.tanh(linear(decoder.readout, np.hstack([recur(decoder.rnn, inputs), inputs])))
        chances = softmax(linear(decoder.vocabulary, f))
        wanted = chances[np.arange(len(words)), np.where(words < 10, words, UNKNOWN)]
        np.testing.assert_allclose(found, np.pad(-np.log(wanted), (0, 4 - len(words))), atol=1e-4)


def test_abstractive_training_starts_deaf_to_the_summary_and_with_few_sentences_chosen():
    model = AbstractiveSummaRuNNer(13, 10, embedding_size=4, hidden_size=5)
    target = np.array([[5, 12, 9, END]] * 2, "int32")
    first, second = model.training_losses(padded(DOCUMENTS), target)[0]
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert sigmoid(model(padded(DOCUMENTS)).numpy()).max() < 0.2
