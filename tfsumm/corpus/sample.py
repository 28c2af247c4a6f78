"""The bundled sample: invented news items, in English and Chinese, from a seeded generator.

Nothing in them is true. The templates were written for this project by a language model, and the
names are made of random syllables, so each seed gives names that a trained model has never seen.
"""

import random
import re
from collections.abc import Iterator
from typing import Literal

from tfsumm.corpus import sample_chinese, sample_english
from tfsumm.errors import UserError

LANGUAGES = {"en": sample_english, "zh": sample_chinese}
CHOICE = re.compile(r"\[([^]]*)]")


def generate(language: Literal["en", "zh"], count: int, seed: int) -> Iterator[dict[str, str]]:
    """Items with an `id`, a `text`, a three-sentence `summary`, a `headline` and a `source`."""
    if language not in LANGUAGES:
        raise UserError(f"there is no sample in {language!r}; choose {' or '.join(LANGUAGES)}")
    chance = random.Random(f"{language} {seed}")
    for number in range(1, count + 1):
        yield {
            "id": f"{language}-{seed}-{number}",
            **invent(language, chance),
            "source": "invented",
        }


def invent(language: str, chance: random.Random) -> dict[str, str]:
    templates = LANGUAGES[language]
    slots = {
        **templates.invent_words(chance),
        "few": chance.randint(2, 9),
        "percent": f"{chance.randint(2, 19)}.{chance.choice('258')}",
        "dozens": chance.randint(12, 48),
        "hundreds": chance.randrange(120, 900, 20),
        "year": chance.randint(1965, 2005),
    }

    def fill(template: str) -> str:
        """[a|b] is one of a and b; {name} is a slot, the same throughout the item."""
        text = CHOICE.sub(lambda found: chance.choice(found[1].split("|")), template)
        text = text.format_map(slots)
        return text[0].upper() + text[1:]

    headline, *facts, scene = chance.choice(templates.TOPICS)
    # The main event comes before its details, but background is strewn around and between them.
    sentences = [scene, *chance.sample(templates.BACKGROUND, chance.randint(3, 5))]
    chance.shuffle(sentences)
    places = sorted(chance.sample(range(len(sentences) + len(facts)), len(facts)))
    for place, (sentence, _) in zip(places, facts, strict=True):
        sentences.insert(place, sentence)
    return {
        "text": templates.SPACE.join(map(fill, sentences)),
        "summary": "\n".join(fill(highlight) for _, highlight in facts),
        "headline": fill(headline),
    }
