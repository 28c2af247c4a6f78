"""The part of TF Serving's contract that a local SavedModel and a remote one both meet."""

from typing import Any, Protocol

import numpy as np

Columns = dict[str, np.ndarray]
"""A signature's inputs or outputs by name, one row a text. Strings are object arrays of bytes."""


class Backend(Protocol):
    name: str
    """How to name the model in a message: its folder or address."""

    concurrency: int
    """How many `predict` calls are worth having under way at once."""

    def predict(self, signature: str, inputs: Columns) -> Columns: ...

    def close(self) -> None: ...


def best_summaries(outputs: dict[str, Any]) -> Any:
    """One summary a row, from the outputs of `extract` or `beam_search`."""
    return outputs["summary"] if "summary" in outputs else outputs["summaries"][:, 0]
