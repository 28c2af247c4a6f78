"""Word vectors to start an embedding from: trained on the corpus, or read from a file."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tfsumm.cli import report
from tfsumm.errors import UserError
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.corpus import Corpus

SPREAD = 0.3
"""The standard deviation that trained vectors are scaled to: gensim's grows with the corpus."""
FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
TOKENS_TO_SEE, MOST_PASSES = 100_000_000, 10

Vectors = dict[str, np.ndarray]


class Texts:
    """The training texts for gensim, which reads them once a pass. Ids serve as words."""

    def __init__(self, corpus: Corpus, ids: np.ndarray) -> None:
        self.corpus, self.ids = corpus, ids

    def __iter__(self) -> Iterator[list[int]]:
        for column in self.corpus.tokens(self.corpus.train):
            for row in np.split(self.ids[column.values], column.splits[1:-1]):
                yield row.tolist()


def train_word2vec(corpus: Corpus, vocabulary: Vocabulary, size: int, seed: int) -> np.ndarray:
    """[vocabulary, size], by CBOW. A token that the corpus lacks gets zeros."""
    from gensim.models import Word2Vec

    ids = corpus.ids(vocabulary)
    counts = np.bincount(ids, corpus.counts)[: len(vocabulary)].astype(int)
    passes = int(np.clip(TOKENS_TO_SEE // counts.sum(), 1, MOST_PASSES))
    report(f"training word2vec: {passes} passes over {counts.sum():,} tokens")
    # One worker: with more, the same seed does not give the same vectors.
    model = Word2Vec(vector_size=size, min_count=1, workers=1, seed=seed)
    model.build_vocab_from_freq({id_: count for id_, count in enumerate(counts.tolist()) if count})
    model.train(Texts(corpus, ids), total_words=int(corpus.counts.sum()), epochs=passes)
    vectors = np.zeros((len(vocabulary), size), np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors * (SPREAD / model.wv.vectors.std())
    return vectors


def read_vectors(path: Path, vocabulary: Vocabulary, size: int, seed: int) -> np.ndarray:
    """[vocabulary, size] from a word2vec, GloVe or fastText file. Tokens that it lacks get
    random vectors of the same spread."""
    try:
        found = vectors_in(path, set(vocabulary.keys))
    except (ValueError, EOFError, NotImplementedError, gzip.BadGzipFile) as error:
        raise UserError(
            f"{path} is not a word2vec, GloVe or fastText file ({error}); "
            "from gensim, write one with save_word2vec_format"
        ) from None
    if not found:
        raise UserError(f"{path} has no vector for any word of the corpus; is it that language?")
    if (width := len(next(iter(found.values())))) != size:
        raise UserError(f"{path} holds vectors of {width}; add --set embedding_size={width}")
    if not np.isfinite(spread := np.std(list(found.values()))):
        raise UserError(f"{path} holds numbers that are not finite; give another vectors file")
    report(f"{path} has vectors for {len(found):,} of {len(vocabulary):,} tokens")
    vectors = np.random.default_rng(seed).normal(0, spread, (len(vocabulary), size))
    for row, key in enumerate(vocabulary.keys):
        vectors[row] = found.get(key, vectors[row])
    return vectors.astype(np.float32)


def vectors_in(path: Path, keys: set[str]) -> Vectors:
    """Keys are lower-case. Of a word's spellings, the file's first is its commonest."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    found: Vectors = {}
    entries: Iterable[tuple[str, Any]]
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        is_fasttext = file.read(4) == FASTTEXT_MAGIC
        file.seek(0)
        if is_fasttext:
            subwords = load_facebook_vectors(str(path.resolve()))
            return {key: subwords[key] for key in keys if subwords.bucket or key in subwords}
        if ".bin" in path.suffixes:
            binary = KeyedVectors.load_word2vec_format(
                str(path.resolve()), binary=True, unicode_errors="replace"
            )
            entries = zip(binary.index_to_key, binary.vectors, strict=True)
        else:
            entries = text_entries(file)
        for word, vector in entries:
            if word.lower() in keys and word.lower() not in found:
                found[word.lower()] = np.array(vector, np.float32)
    return found


def text_entries(lines: Iterable[bytes]) -> Iterator[tuple[str, list[str]]]:
    """Not gensim's reader: it refuses the tokens with spaces that some GloVe files hold."""
    width = 0
    for number, line in enumerate(lines, 1):
        parts = line.decode("utf-8-sig").replace("\t", " ").rstrip("\r\n ").split(" ")
        is_header = number == 1 and len(parts) == 2 and "".join(parts).isdigit()
        if is_header or parts == [""]:
            continue
        width = width or len(parts) - 1
        if len(parts) <= max(width, 1):
            raise ValueError(f"line {number} is too short")
        yield " ".join(parts[:-width]), parts[-width:]
