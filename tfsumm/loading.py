"""From a MODEL string to a summarizer. Imports are late, so that `import tfsumm` stays quick."""

from os import PathLike

from tfsumm.summarizer import Summarizer


def load(model: str | PathLike[str]) -> Summarizer:
    """Opens a run folder, a model folder or one version of it, a `grpc://` address, a shipped
    model, `lead` or `textrank`."""
    if model == "lead":
        from tfsumm.evaluation.lead import Lead

        return Lead()
    if model == "textrank":
        from tfsumm.evaluation.textrank import TextRank

        return TextRank()

    from tfsumm.inference.served_model import ServedModel

    if isinstance(model, str) and "://" in model:
        from tfsumm.inference.client import connect

        return ServedModel(connect(model))

    from tfsumm.inference.versions import find_version

    folder = find_version(model, others=("grpc://HOST:PORT/NAME", "lead", "textrank"))

    from tfsumm.inference.session import Session

    return ServedModel(Session(folder))
