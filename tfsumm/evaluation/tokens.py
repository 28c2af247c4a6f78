"""What ROUGE counts as a token. The reference's script decides; no model's tokenizer has a say."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from rouge_score.tokenizers import DefaultTokenizer

Tokenize = Callable[[str], list[str]]

# Scripts written without spaces: Han, kana, Thai, Lao, Myanmar and Khmer.
UNSPACED = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
    "\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
)
LATIN = "A-Za-z\u00aa-\u02ff\u1e00-\u1eff\ufb00-\ufb06\uff21-\uff5a"
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
OTHER_WORD = re.compile(rf"[^\W\d_{LATIN}{UNSPACED}]+")
LATIN_WORD = re.compile(f"[{LATIN}]+")
PROSE_WORD = re.compile(r"(?<!\S)[a-z]+[,.:;!?]?(?!\S)")
ALPHANUMERIC_BYTES = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))

_stemming_tokenizer = DefaultTokenizer(use_stemmer=True)


def tokenizer_for(reference: str) -> Tokenize:
    """The tokenizer of the script that most of `reference` is written in."""
    if reference.isascii():
        return english_stems
    # Weighed in Chinese characters, about two to a word. Latin names turn up in every language,
    # so only a lower-case word that stands alone has its full weight.
    latin = 0.5 * len(LATIN_WORD.findall(reference)) + 1.5 * len(PROSE_WORD.findall(reference))
    unspaced = len(UNSPACED_CHARACTER.findall(reference))
    other = 2 * len(OTHER_WORD.findall(reference))
    if max(unspaced, other) < max(latin, 1):
        return english_stems
    return characters if unspaced >= other else words


def english_stems(text: str) -> list[str]:
    """The tokens of rouge-score's own stemming tokenizer, which sees each word only once."""
    plain = text.lower().encode("ascii", "replace").translate(ALPHANUMERIC_BYTES)
    return list(map(stem, plain.decode().split()))


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    return _stemming_tokenizer.tokenize(word)[0]


def characters(text: str) -> list[str]:
    """Every character other than white space, as it is: the rule of the LCSTS papers."""
    return list("".join(text.split()))


def words(text: str) -> list[str]:
    """Lower-cased runs of letters, digits and marks (`\\w` would cut Hindi at its vowels)."""
    kept = (each if unicodedata.category(each)[0] in "LMN" else " " for each in text.lower())
    return "".join(kept).split()
