"""A summarizer over an export's signatures, in this process or behind a server."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tfsumm.inference.backend import Backend, best_summaries
from tfsumm.inference.versions import parse_description
from tfsumm.summarizer import MAX_TEXT_BYTES, Status, Summarizer, Summary

REQUEST_ROWS = 32
REQUEST_BYTES = 2 * MAX_TEXT_BYTES

INPUT_OF_OPTION = {
    "sentences": "max_sentences",
    "words": "max_words",
    "beam": "beam_size",
    "min_length": "min_length",
    "max_length": "max_length",
}


class ServedModel(Summarizer):
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        try:
            reply = backend.predict("describe", {"text": np.array([b""], object)})
            self.description = parse_description(reply["description"][0], backend.name)
        except BaseException:
            backend.close()
            raise
        defaults = self.description["defaults"]
        self.options = tuple(name for name, port in INPUT_OF_OPTION.items() if port in defaults)
        self._threads = ThreadPoolExecutor(backend.concurrency, thread_name_prefix="tfsumm")

    def summarize_encoded(self, texts: list[bytes], options: dict[str, int]) -> list[Summary]:
        # One byte over the limit is enough to be refused.
        texts = [text[: MAX_TEXT_BYTES + 1] for text in texts]
        inputs = self._inputs(options)

        def answer(rows: list[int]) -> list[tuple[int, Summary]]:
            columns = {name: np.full(len(rows), value, np.int32) for name, value in inputs.items()}
            columns["text"] = np.array([texts[row] for row in rows], object)
            reply = self.backend.predict(self.description["signature"], columns)
            return [
                (row, Summary(text.decode(), Status(status.decode())))
                for row, text, status in zip(
                    rows, best_summaries(reply), reply["status"], strict=True
                )
            ]

        requests = list(cut_into_requests(texts, self.backend.concurrency))
        answers = (self._threads.map if len(requests) > 1 else map)(answer, requests)
        summaries = dict(pair for pairs in answers for pair in pairs)
        return [summaries[row] for row in range(len(texts))]

    def _inputs(self, options: dict[str, int]) -> dict[str, int]:
        """The signature's options. A default gives way where it would fight a given one."""
        inputs = dict(self.description["defaults"])
        if options.get("words"):
            inputs["max_sentences"] = 0
        if "max_length" in options:
            inputs["min_length"] = min(inputs["min_length"], options["max_length"])
        if "min_length" in options:
            inputs["max_length"] = max(inputs["max_length"], options["min_length"])
        return inputs | {INPUT_OF_OPTION[name]: value for name, value in options.items()}

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self.backend.close()


def cut_into_requests(texts: list[bytes], concurrency: int) -> Iterator[list[int]]:
    """Row numbers in groups of like length, longest first, so that the threads end together."""
    limit = min(REQUEST_ROWS, -(-len(texts) // concurrency))
    rows: list[int] = []
    size = 0
    for row in sorted(range(len(texts)), key=lambda row: -len(texts[row])):
        if rows and (len(rows) == limit or size + len(texts[row]) > REQUEST_BYTES):
            yield rows
            rows, size = [], 0
        rows.append(row)
        size += len(texts[row])
    if rows:
        yield rows
