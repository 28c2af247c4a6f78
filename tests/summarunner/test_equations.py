import numpy as np

from tests.equations import linear, randomize, recur, sigmoid
from tfsumm.summarunner.model import SummaRuNNer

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


def encode(encoder, document):
    table = encoder.embed.embeddings.numpy()
    pooled = np.array([recur(encoder.word_rnn, table[sentence]).mean(0) for sentence in document])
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
