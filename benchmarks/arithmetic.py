"""The matrix-product limit: the rate if the papers' products were the only work."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import Subject


def operations_a_second() -> float:
    """Of large float32 products in TensorFlow, one on each core."""
    from tfsumm import runtime

    runtime.start()
    import tensorflow as tf

    size, repeats, cores = 1024, 100, runtime.core_count()
    matrix = tf.random.normal([size, size])

    def multiply(_: int) -> None:
        for _ in range(repeats):
            tf.matmul(matrix, matrix)

    rates = []
    with ThreadPoolExecutor(cores) as threads:
        for _ in range(3):
            began = time.perf_counter()
            list(threads.map(multiply, range(cores)))
            rates.append(2 * size**3 * repeats * cores / (time.perf_counter() - began))
    return max(rates)


def operations_a_text(subject: Subject, vocabulary: int) -> tuple[float, float]:
    """To summarize and to train on the mean text, with no padding and no token shared."""
    count = summarunner if subject.name == "summarunner" else gsm
    pairs = subject.pairs()
    counts = [count(pair, subject.embedding, subject.hidden, vocabulary) for pair in pairs]
    inference, forward = (sum(column) / len(pairs) for column in zip(*counts, strict=True))
    # A multiply and an add for each weight; the gradient takes two more products for each.
    return 2 * inference, 6 * forward


def summarunner(pair: dict[str, str], embedding: int, hidden: int, _: int) -> tuple[int, int]:
    from benchmarks.yardstick.summarunner import split_sentences, split_words

    sentences = split_sentences(pair["text"])
    words = sum(len(split_words(sentence)) for sentence in sentences)
    word = 2 * 3 * hidden * (embedding + hidden)
    sentence = 2 * 3 * hidden * 3 * hidden + 3 * hidden * hidden
    total = words * word + len(sentences) * sentence
    return total, total


def gsm(pair: dict[str, str], embedding: int, hidden: int, vocabulary: int) -> tuple[int, int]:
    source, target = (len("".join(pair[side].split())) for side in ("text", "summary"))
    encoder = 4 * hidden * (embedding + hidden // 2)
    match_and_gate = (4 + 12 + 3 + 1) * hidden * hidden + 4 * source * hidden
    cell_and_attention = 4 * hidden * (embedding + 2 * hidden) + hidden * (hidden + 2 * source)
    step = cell_and_attention + embedding * (embedding + 2 * hidden + vocabulary)
    encoding = source * (encoder + match_and_gate)
    return encoding + 5 * 20 * step, encoding + (target + 1) * step
