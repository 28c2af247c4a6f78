import re

import pytest

from tfsumm.corpus.sample import generate


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_seed_decides_the_items(language):
    items = list(generate(language, 300, seed=1))
    assert items[:5] == list(generate(language, 5, seed=1))
    others = {item["text"] for item in generate(language, 300, seed=2)}
    assert not others & {item["text"] for item in items}
    for item in items:
        assert item["source"] == "invented"
        assert len(item["summary"].splitlines()) == 3
        assert not re.search(r"[][{}|]", item["text"] + item["summary"] + item["headline"])


def test_headlines_copy_names_that_another_seed_lacks():
    seen = set(re.findall(r"\w+", " ".join(item["text"] for item in generate("en", 1000, seed=1))))
    items = list(generate("en", 200, seed=2))
    new = [set(re.findall(r"[A-Z]\w+", item["headline"])) - seen - {"New"} for item in items]
    assert sum(map(bool, new)) > 150
    assert all(
        name.lower() in item["text"].lower()
        for item, names in zip(items, new, strict=True)
        for name in names
    )


def test_the_news_is_often_not_in_the_first_sentence():
    def leads(item):
        first = re.split("[。！？]", item["text"])[0]
        return len(set(item["headline"]) & set(first)) > 0.6 * len(set(item["headline"]))

    assert 40 < sum(map(leads, generate("zh", 200, seed=1))) < 110
