"""What `train` does without arguments: both models, on the invented sample."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from tfsumm.corpus.sample import generate
from tfsumm.files import written_atomically

TRAINING_SEED, TRAINING_ITEMS = 1, 3000
VALIDATION_SEED, VALIDATION_ITEMS = 2, 200


def demo_jobs(folder: Path) -> Iterator[dict[str, Any]]:
    """Arguments for `train`: key sentences of English news, then headlines for Chinese news."""
    yield job(folder, "summarunner", "en", "summary") | {"epochs": 4}
    yield job(folder, "gsm", "zh", "headline") | {"epochs": 5}


def job(
    folder: Path, architecture: str, language: Literal["en", "zh"], target: str
) -> dict[str, Any]:
    def write(part: str, count: int, seed: int) -> Path:
        path = folder / "sample" / f"{language}-{part}.jsonl"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_atomically(path) as partial, partial.open("w", encoding="utf-8") as file:
                for item in generate(language, count, seed):
                    pair = {key: item[key] for key in ("id", "source", "text")}
                    print(
                        json.dumps(pair | {"summary": item[target]}, ensure_ascii=False), file=file
                    )
        return path

    return {
        "architecture": architecture,
        "train": write("train", TRAINING_ITEMS, TRAINING_SEED),
        "valid": write("valid", VALIDATION_ITEMS, VALIDATION_SEED),
        "out": folder / architecture,
    }
