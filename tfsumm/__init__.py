"""Small summarizers, SummaRuNNer and GSM, to train on your own text and serve from a CPU."""

from tfsumm import runtime as runtime  # first: it sets what TensorFlow reads as it is imported
from tfsumm.errors import UserError
from tfsumm.loading import load
from tfsumm.summarizer import Status, Summarizer, Summary

__version__ = "0.3.0"
__all__ = ["Status", "Summarizer", "Summary", "UserError", "load"]
