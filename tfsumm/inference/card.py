"""An export's card: how it was trained and how well it does. It holds no path and no text."""

import json
import platform
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tensorflow_text

from tfsumm import __version__
from tfsumm.inference.versions import CARD, EXPORT_FORMAT
from tfsumm.training.trained import Trained

NO_DATA = "The run holds no counts of its data. Its train command, run again, adds them."
NO_SCORES = "These weights have not been scored. The run's train command does that as it ends."


def write(version: Path, trained: Trained) -> None:
    history = trained.history
    lacking = ((history.data, NO_DATA), (history.scores, NO_SCORES))
    card = {
        "format": EXPORT_FORMAT,
        "architecture": trained.settings.architecture,
        "weights": {
            "count": sum(array.size for array in trained.weights.values()),
            "sha256": trained.digest(),
            "step": history.best_step,
            "validation_loss": history.best_loss,
        },
        "vocabulary_size": len(trained.vocabulary),
        "training": {
            "steps": trained.steps,
            "minutes": history.minutes,
            "fine_tuned": history.fine_tuned,
        },
        "data": history.data,
        "validation": history.scores,
        "notes": [note for known, note in lacking if known is None],
        "settings": trained.public_settings(),
        "libraries": libraries(),
    }
    (version / CARD).write_text(json.dumps(card, indent=2) + "\n")


def libraries() -> dict[str, str]:
    """Those that wrote the export."""
    return {
        "tfsumm": __version__,
        "python": platform.python_version(),
        **{module.__name__: module.__version__ for module in (tf, tensorflow_text, keras, np)},
    }
