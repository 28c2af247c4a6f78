"""Summarizes a document, or each record of a corpus."""

import io
import json
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain

import tfsumm
from tfsumm import cli
from tfsumm.corpus import options as corpus_options
from tfsumm.corpus.decoding import name_of
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import AnyPath, Paths, as_paths
from tfsumm.corpus.reading import files_of, read_records
from tfsumm.corpus.records import Record
from tfsumm.corpus.writing import check_output, write_results
from tfsumm.errors import UserError
from tfsumm.summarizer import MAX_BEAM, MAX_SUMMARY_TOKENS, Status, Summary

Result = tuple[Record, Summary]

CHUNK_RECORDS, CHUNK_CHARACTERS = 512, 1 << 22
LARGEST = 2**31 - 1
MODEL_OPTIONS = {  # the least, the most and the meaning
    "sentences": (1, LARGEST, "extractive: the most sentences to take"),
    "words": (0, LARGEST, "extractive: the most words to take"),
    "beam": (1, MAX_BEAM, "abstractive: the width of the beam"),
    "min_length": (0, MAX_SUMMARY_TOKENS, "abstractive: the fewest tokens to write"),
    "max_length": (1, MAX_SUMMARY_TOKENS, "abstractive: the most tokens to write"),
}
ADVICE = {
    Status.EMPTY: "the text has no words",
    Status.TOO_LONG: "the text is over 1 MiB; split it, or use --lines if each line is a document",
    Status.INVALID_UTF8: "the text is not valid Unicode; check the file and --encoding",
    Status.UNKNOWN_LANGUAGE: "the model knows few of these words; use one for this language",
    Status.BAD_OPTION: "an option is out of the model's range",
}


def summarize(
    files: Paths,
    model: AnyPath | None = None,
    *,
    output: AnyPath | None = None,
    reading: ReadOptions = DEFAULTS,
    **options: int | None,
) -> list[Summary]:
    """A summary for each record of `files`, in order; `output` also gets them, in the table."""
    summaries = []

    def keeping(results: Iterator[Result]) -> Iterator[Result]:
        for record, summary in results:
            summaries.append(summary)
            yield record, summary

    with closing(stream(files, model, output, reading, options)) as results:
        if output is None:
            return [summary for _, summary in results]
        write_results(output, keeping(results))
    return summaries


def stream(
    files: Paths,
    model: AnyPath | None,
    output: AnyPath | None,
    reading: ReadOptions,
    options: dict[str, int | None],
) -> Generator[Result, None, None]:
    """Checks all that it can now. The model loads when the first result is asked for."""
    files = as_paths(files)
    check_options(options)
    inputs = files_of(files)
    if output is not None:
        check_output(output, inputs)
    if model is None:
        raise UserError(
            "no model is given; make one with `tfsumm train` and name its folder with --model, "
            "or use --model lead for the first sentences"
        )
    chunks = in_chunks(read_records(files, reading, need_summary=False))
    if (first := next(chunks, None)) is None:
        raise UserError(f"{', '.join(map(name_of, files))}: no records; give a file that has text")
    return run_chunks(model, chain([first], chunks), options)


def run_chunks(
    model: AnyPath, chunks: Iterator[list[Record]], options: dict[str, int | None]
) -> Generator[Result, None, None]:
    """While the model works on one chunk, the last is written and the next is read."""
    with tfsumm.load(model) as summarizer, ThreadPoolExecutor(1) as worker:

        def run(chunk: list[Record]) -> Iterator[Result]:
            summaries = summarizer.summarize([record.text for record in chunk], **options)
            return zip(chunk, summaries, strict=True)

        running = worker.submit(run, next(chunks))
        for chunk in chunks:
            done = running.result()
            running = worker.submit(run, chunk)
            yield from done
        yield from running.result()


def check_options(options: dict[str, int | None]) -> None:
    for name, (least, most, _) in MODEL_OPTIONS.items():
        if isinstance(value := options.get(name), int) and not least <= value <= most:
            raise UserError(f"{flag(name)} is {value}; give a number from {least} to {most:,}")
    if (options.get("min_length") or 0) > (options.get("max_length") or MAX_SUMMARY_TOKENS):
        raise UserError("--min-length is more than --max-length; lower it")


def add_model_options(parser: cli.Parser) -> None:
    for name, (*_, meaning) in MODEL_OPTIONS.items():
        parser.add_argument(flag(name), type=int, metavar="N", help=meaning)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def in_chunks(records: Iterator[Record]) -> Iterator[list[Record]]:
    chunk, length = [], 0
    for record in records:
        chunk.append(record)
        length += len(record.text)
        if len(chunk) == CHUNK_RECORDS or length >= CHUNK_CHARACTERS:
            yield chunk
            chunk, length = [], 0
    if chunk:
        yield chunk


def json_line(record: Record, summary: Summary) -> str:
    line = {"id": record.id, "summary": summary.text, "status": summary.status}
    # Escapes that are JSON's own keep the line both safe for a terminal and true to the text.
    return cli.CONTROL_CHARACTERS.sub(
        lambda found: json.dumps(found[0], ensure_ascii=True)[1:-1],
        json.dumps(line, ensure_ascii=False),
    )


def main(arguments: list[str]) -> int:
    parser = cli.Parser(prog="tfsumm summarize", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="a document, a corpus, a folder, or - for stdin")
    add("--model", help="a run or model folder, grpc://HOST:PORT/NAME, or lead")
    add("--json", action="store_true", help="print an id, summary and status for each document")
    add("--output", metavar="FILE", help="write your table and its summaries: .csv, .tsv, .jsonl")
    add_model_options(parser)
    corpus_options.add_arguments(parser)
    given = parser.parse_intermixed_args(arguments)
    if not given.files and (sys.stdin is None or sys.stdin.isatty()):
        parser.error("no text is given; name a file, or - to type it")
    options = {name: getattr(given, name) for name in MODEL_OPTIONS}
    reading = corpus_options.from_arguments(given)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, as the inputs are
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    total = failed = 0

    def shown(results: Iterator[Result]) -> Iterator[Result]:
        nonlocal total, failed
        for record, summary in results:
            if summary.status in ADVICE:
                failed += 1
                cli.report(f"{record.where}: {summary.status}: {ADVICE[summary.status]}")
            if given.json:
                print(json_line(record, summary))
            elif given.output is None and reading.lines:
                print(cli.printable(" ".join(summary.text.splitlines())))
            elif given.output is None:
                print(("\n" if total else "") + cli.printable(summary.text))
            total += 1
            yield record, summary

    results = stream(given.files or "-", given.model, given.output, reading, options)
    with closing(results):
        if given.output is None:
            deque(shown(results), maxlen=0)
        else:
            write_results(given.output, shown(results))
            cli.report(f"{given.output}: wrote {total:,} records")
    if failed and total > 1:
        cli.report(f"{failed:,} of {total:,} records have no summary")
    return 1 if failed else 0


if __name__ == "__main__":
    cli.run(main)
