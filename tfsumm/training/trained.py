"""A trained model apart from any file: what an export is made from and fine-tuning starts from."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tfsumm.training.settings import Settings

if TYPE_CHECKING:
    from tfsumm.text.vocabulary import Vocabulary

Weights = dict[str, np.ndarray]


class Trained(NamedTuple):
    settings: Settings
    vocabulary: "Vocabulary"
    weights: Weights
    steps: int
    """How long the run had trained; its best weights may be from an earlier step."""
