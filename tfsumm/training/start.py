"""A new run's vocabulary and first weights: fresh, with word vectors, or from a trained model."""

from pathlib import Path

import numpy as np

from tfsumm.errors import UserError
from tfsumm.files import user_path
from tfsumm.text.special_tokens import UNKNOWN
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training import cache
from tfsumm.training.corpus import Corpus
from tfsumm.training.learner import Learner, values_of
from tfsumm.training.settings import Settings
from tfsumm.training.trained import Trained, Weights
from tfsumm.training.vectors import read_vectors, train_word2vec


def first_vocabulary(corpus: Corpus, settings: Settings, parent: Trained | None) -> Vocabulary:
    """A parent's tokens keep their ids; the new corpus's follow."""
    own = corpus.vocabulary(settings.vocabulary_size)
    if parent is None:
        return own
    if parent.vocabulary.by_characters != own.by_characters:
        raise UserError(
            "the model to start from splits text otherwise (by_characters) than this corpus "
            "needs; train without --init-from"
        )
    spellings = dict(zip(parent.vocabulary.keys, parent.vocabulary.spellings, strict=True))
    for key, spelling in zip(own.keys, own.spellings, strict=True):
        spellings.setdefault(key, spelling)
    return Vocabulary(list(spellings), list(spellings.values()), own.by_characters)


def first_weights(
    learner: Learner, corpus: Corpus, vocabulary: Vocabulary, parent: Trained | None
) -> Weights:
    """Those that are not to stay random."""
    settings = learner.settings
    embedding = learner.recipe.embedding(learner.model).embeddings.value
    name = next(name for name, weight in learner.weights.items() if weight is embedding)
    if parent is not None:
        fresh = values_of(learner.weights)
        # A new token starts near what the parent took it for, and is as rare as its rarest.
        fresh[name] = parent.weights[name][UNKNOWN] + 0.1 * fresh[name]
        return {name: grown(parent.weights[name], fresh[name]) for name in fresh}
    if settings.embeddings == "random":
        return {}
    arguments = (vocabulary, settings.embedding_size, settings.seed)
    if settings.embeddings != "word2vec":
        return {name: read_vectors(user_path(settings.embeddings), *arguments)}

    def fill(folder: Path) -> None:
        np.save(folder / "vectors.npy", train_word2vec(corpus, *arguments))

    facts = (corpus.key, len(vocabulary), *arguments[1:])
    key = cache.digest(
        *facts, files=[Path(__file__).with_name(n) for n in ("vectors.py", "corpus.py")]
    )
    return {name: np.load(cache.cached(key, fill) / "vectors.npy")}


def grown(old: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """`old` in the leading corner of `fresh`. New entries of a bias get its lowest value."""
    result = np.full_like(fresh, old.min()) if old.ndim == 1 else fresh.copy()
    result[tuple(slice(size) for size in old.shape)] = old
    return result
