from tfsumm import architectures
from tfsumm.training.batches import Batches
from tfsumm.training.corpus import Corpus
from tfsumm.training.preparation import prepare


def prepared(architecture, train, valid, folder, **given):
    settings = architectures.settings_class(architecture).resolve(
        {"architecture": architecture, **given}
    )
    recipe = architectures.recipe(settings)
    prepare(recipe, train, valid, folder)
    corpus = Corpus(folder, settings.seed, hold_out=not valid)
    vocabulary = corpus.vocabulary(settings.vocabulary_size)
    return Batches(corpus, vocabulary, recipe, settings), vocabulary


def first_batch(architecture, records, folder, train=None, **given):
    """`records` as a validation batch, and the keys of the vocabulary of `train`."""
    batches, vocabulary = prepared(architecture, train or records, records, folder, **given)
    return next(batches.validation().as_numpy_iterator()), vocabulary.keys
