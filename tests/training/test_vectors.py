import gzip
import pickle

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from tests.training.preparing import prepared
from tfsumm import UserError
from tfsumm.corpus.records import Record
from tfsumm.text.special_tokens import SPECIAL_TOKENS
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training.vectors import read_vectors, train_word2vec

KEYS = [*SPECIAL_TOKENS, "paris", "桥", "rarer"]
VOCABULARY = Vocabulary(KEYS, KEYS, by_characters=False)
GLOVE = "Paris 1 2\n. . . 7 7\nparis 8 8\n桥 3 -4e0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),
        ("words.vec", f"4 2\n{GLOVE}".replace("\n", " \n").encode()),
        ("saved.txt", f"\ufeff{GLOVE}\n".replace("\n", "\r\n").encode()),
    ],
)
def test_reads_text_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read_vectors(tmp_path / name, VOCABULARY, 2, seed=0)
    assert vectors[5:7].tolist() == [[1, 2], [3, -4]]
    assert vectors[7].all()


def test_reads_binary_word2vec_and_fasttext(tmp_path):
    stored = KeyedVectors(2)
    stored.add_vectors(["Paris", "桥"], np.array([[1, 2], [3, -4]]))
    stored.save_word2vec_format(str(tmp_path / "w2v.bin"), binary=True)
    assert read_vectors(tmp_path / "w2v.bin", VOCABULARY, 2, 0)[5:7].tolist() == [[1, 2], [3, -4]]
    fasttext = FastText([["paris", "rare"]], vector_size=2, min_count=1, bucket=50)
    save_facebook_model(fasttext, str(tmp_path / "fast.bin"))
    vectors = read_vectors(tmp_path / "fast.bin", VOCABULARY, 2, 0)
    np.testing.assert_allclose(vectors[[5, 7]], fasttext.wv[["paris", "rarer"]], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("wide.txt", b"paris 1 2 3\n", "embedding_size=3"),
        ("cut.txt", b"paris 1 2\nrarer 1", "line 2 is too short"),
        ("other.txt", b"berlin 1 2\n", "no vector for any word"),
        ("nan.txt", b"paris nan 2\n", "not finite"),
        ("gensim.model", pickle.dumps({"paris": 1}), "not a word2vec"),
        ("gensim.bin", pickle.dumps({"paris": 1}), "not a word2vec"),
    ],
)
def test_a_file_that_will_not_do_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_vectors(tmp_path / name, VOCABULARY, 2, 0)


def test_word2vec_puts_words_of_one_topic_together_and_repeats_exactly(tmp_path):
    chance = np.random.default_rng(0)
    topics = [["cat", "dog", "pet", "fur"], ["bank", "loan", "rate", "debt"]]
    records = [Record("", " ".join(chance.choice(topics[n % 2], 40)), ("cat",)) for n in range(400)]
    batches, vocabulary = prepared("summarunner", records, records, tmp_path)
    vectors, again = (train_word2vec(batches.corpus, vocabulary, 16, seed=1) for _ in range(2))
    np.testing.assert_array_equal(vectors, again)
    cat, dog, bank = (vectors[vocabulary.keys.index(word)] for word in ("cat", "dog", "bank"))
    assert np.linalg.norm(cat - dog) < np.linalg.norm(cat - bank) / 2
