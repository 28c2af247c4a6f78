"""Summarizes a document, or each record of a corpus."""

import io
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

import tfsumm
from tfsumm import cli
from tfsumm.by_language import ByLanguage
from tfsumm.corpus import options as corpus_options
from tfsumm.corpus.decoding import name_of
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import AnyPath, Paths, as_paths, files_of
from tfsumm.corpus.reading import read_records
from tfsumm.corpus.records import Record
from tfsumm.corpus.writing import check_output, check_writable, json_line, replacing, write_results
from tfsumm.errors import UserError
from tfsumm.files import user_path
from tfsumm.model_options import MODEL_OPTIONS, add_model_options, check_no_models, check_options
from tfsumm.summarizer import WHY_NO_SUMMARY, Summary, check_explainable

if TYPE_CHECKING:
    from tfsumm.explanations.data import Explanation

Result = tuple[Record, Summary]

CHUNK_RECORDS, CHUNK_CHARACTERS = 512, 1 << 22


def summarize(
    files: Paths,
    model: AnyPath | None = None,
    *,
    output: AnyPath | None = None,
    explain: bool = False,
    html: AnyPath | None = None,
    reading: ReadOptions = DEFAULTS,
    **options: int | None,
) -> list[Summary]:
    """A summary for each record of `files`, in order; `output` also gets them, in the table.

    With `explain`, or a page to write as `html`, each summary is an `Explanation`.
    """
    summaries = []

    def keeping(results: Iterator[Result]) -> Iterator[Result]:
        for record, summary in results:
            summaries.append(summary)
            yield record, summary

    with closing(stream(files, model, output, explain, html, reading, options)) as results:
        if output is None:
            return [summary for _, summary in results]
        write_results(output, keeping(results))
    return summaries


def stream(
    files: Paths,
    model: AnyPath | None,
    output: AnyPath | None,
    explain: bool,
    html: AnyPath | None,
    reading: ReadOptions,
    options: dict[str, int | None],
) -> Generator[Result, None, None]:
    """Checks all that it can now. The model loads when the first result is asked for."""
    files = as_paths(files)
    check_no_models(files)
    check_options(options)
    inputs = files_of(files)
    if output is not None:
        check_output(output, inputs)
    if html is not None:
        # The suffix keeps `--html article.txt` from replacing the article.
        if user_path(html).suffix.lower() not in (".html", ".htm"):
            raise UserError(f"--html {html} names the page to write; end it in .html")
        check_writable(user_path(html), inputs, "--html")
    if explain := explain or html is not None:
        check_explainable(options)
    chunks = in_chunks(read_records(files, reading, need_summary=False))
    if (first := next(chunks, None)) is None:
        raise UserError(f"{', '.join(map(name_of, files))}: no records; give a file that has text")
    results = run_chunks(model, chain([first], chunks), explain, options)
    return results if html is None else with_page(results, user_path(html).resolve())


def run_chunks(
    model: AnyPath | None,
    chunks: Iterator[list[Record]],
    explain: bool,
    options: dict[str, int | None],
) -> Generator[Result, None, None]:
    """While the model works on one chunk, the last is written and the next is read."""
    summarizer = ByLanguage() if model is None else tfsumm.load(model)
    answer = summarizer.explain if explain else summarizer.summarize
    with summarizer, ThreadPoolExecutor(1) as worker:

        def run(chunk: list[Record]) -> Iterator[Result]:
            summaries = answer([record.text for record in chunk], **options)
            return zip(chunk, summaries, strict=True)

        running = worker.submit(run, next(chunks))
        for chunk in chunks:
            done = running.result()
            running = worker.submit(run, chunk)
            yield from done
        yield from running.result()


def with_page(results: Generator[Result, None, None], path: Path) -> Generator[Result, None, None]:
    """Passes the results on. The page takes its name once the last is in it."""
    from tfsumm.explanations import page

    with closing(results), replacing(path, "utf-8") as file:
        file.write(page.OPENING)
        for record, explanation in results:
            file.write(page.section(cast("Explanation", explanation), record.where))
            yield record, explanation
        file.write(page.CLOSING)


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


def print_explanation(
    record: Record, explanation: "Explanation", as_json: bool, first: bool
) -> None:
    if as_json:
        print(json_line(record, explanation, explanation=explanation.as_dict()))
    else:
        print(("" if first else "\n") + cli.printable(f"==> {record.where} <=="))
        explanation.show()


def main(arguments: list[str]) -> int:
    parser = cli.Parser(prog="tfsumm summarize", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="a document, a corpus, a folder, or - for stdin")
    add(
        "--model",
        help="news-en, headline-zh, a run or model folder, grpc://HOST:PORT/NAME, lead or textrank "
        "(default: the shipped model for each text's language)",
    )
    add("--json", action="store_true", help="print an id, summary and status for each document")
    add("--output", metavar="FILE", help="write your table and its summaries: .csv, .tsv, .jsonl")
    add("--explain", action="store_true", help="show why; with --json, add the numbers")
    add("--html", metavar="FILE", help="write the explanations as one self-contained page")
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
            if summary.status in WHY_NO_SUMMARY:
                failed += 1
                cli.report(f"{record.where}: {summary.status}: {WHY_NO_SUMMARY[summary.status]}")
            if given.explain:
                print_explanation(record, cast("Explanation", summary), given.json, not total)
            elif given.json:
                print(json_line(record, summary))
            elif given.output is None and reading.lines:
                print(cli.printable(" ".join(summary.text.splitlines())))
            elif given.output is None:
                print(("\n" if total else "") + cli.printable(summary.text))
            total += 1
            yield record, summary

    results = stream(
        given.files or "-", given.model, given.output, given.explain, given.html, reading, options
    )
    with closing(results):
        if given.output is None:
            deque(shown(results), maxlen=0)
        else:
            write_results(given.output, shown(results))
            cli.report(f"{given.output}: wrote {total:,} records")
    if given.html is not None:
        cli.report(f"{given.html}: wrote {total:,} explanation{'s' * (total > 1)}")
    if failed and total > 1:
        cli.report(f"{failed:,} of {total:,} records have no summary")
    return 1 if failed else 0


if __name__ == "__main__":
    cli.run(main)
