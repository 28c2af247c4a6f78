"""Scores models, or files of their predictions, against a corpus's summaries with ROUGE."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tfsumm import cli
from tfsumm.corpus import options as corpus_options
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import AnyPath, Paths, as_paths, files_of
from tfsumm.corpus.reading import read_records
from tfsumm.corpus.records import Record
from tfsumm.corpus.writing import json_line
from tfsumm.errors import UserError
from tfsumm.evaluation.measure import REFERENCE_RULES, Measure
from tfsumm.evaluation.predictions import matching_predictions, mostly_paragraphs
from tfsumm.files import user_path
from tfsumm.model_options import MODEL_OPTIONS, add_model_options, check_no_models, check_options

if TYPE_CHECKING:
    from tfsumm.evaluation.scores import Row


def evaluate(
    files: Paths,
    model: AnyPath | Sequence[AnyPath] = (),
    predictions: Paths = (),
    *,
    first: int | None = None,
    recall: bool = False,
    limit_bytes: int | None = None,
    limit_words: int | None = None,
    references: str | None = None,
    save_predictions: AnyPath | None = None,
    reading: ReadOptions = DEFAULTS,
    **options: int | None,
) -> list["Row"]:
    """A row for each model, then for each predictions file; one or a list of either.

    Each row after the first is `paired` with the first.
    """
    models = [model] if isinstance(model, str | os.PathLike) else list(model)
    files, predictions = as_paths(files), as_paths(predictions)
    check_no_models(files)
    check_options(options)
    measure = Measure(recall, limit_bytes, limit_words, references)
    if not models and not predictions:
        raise UserError("nothing to score; give --model (lead, for one) or --predictions")
    if not models and (save_predictions or any(value is not None for value in options.values())):
        raise UserError("length options and --save-predictions need a --model; leave them out")
    if first is not None and not 0 < first <= sys.maxsize:
        raise UserError(f"--first is {first}; give a count of records, 1 or more")
    records = list(islice(read_records(files, reading), first))
    given = {str(path): matching_predictions(path, records, reading, first) for path in predictions}
    outputs = output_files(save_predictions, models, files_of([*files, *predictions]))

    from tfsumm.evaluation.scores import score

    rows = []
    if models:
        from tfsumm.evaluation.systems import score_models

        rows = score_models(models, records, measure, **options)
    for output, row in zip(outputs, rows, strict=False):
        lines = "".join(f"{json_line(*result)}\n" for result in row.results)
        output.write_text(lines, encoding="utf-8", errors="backslashreplace")
    rows += [score(path, records, summaries, measure) for path, summaries in given.items()]
    warn(records, rows)
    return rows[:1] + [replace(row, against=rows[0]) for row in rows[1:]]


def output_files(folder: AnyPath | None, models: list[AnyPath], inputs: list[Path]) -> list[Path]:
    """FOLDER/NAME.jsonl for each model, none of them an input."""
    if folder is None:
        return []
    folder = user_path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    outputs: list[Path] = []
    for number, model in enumerate(models, 1):
        name = re.sub(r"\W+", "-", str(model))[-60:].strip("-") or "model"
        output = Path(folder, f"{name}.jsonl")
        outputs.append(output.with_stem(f"{name}.{number}") if output in outputs else output)
    if clashes := [path for path in outputs if path.resolve() in map(Path.resolve, inputs)]:
        raise UserError(f"{clashes[0]} is also an input; save the predictions in another folder")
    return outputs


def warn(records: list[Record], rows: list["Row"]) -> None:
    """Says on standard error what makes a score lower than it might be, or less complete."""
    if skipped := [record for record in records if not record.references]:
        cli.report(
            f"{skipped[0].where}: no reference; {len(skipped):,} such left out of the scores"
        )
    if several := sum(len(record.references) > 1 for record in records):
        rule = rows[0].measure.references
        cli.report(f"records with several references: {several:,}; scored by --references {rule}")
    texts = {"the references": [record.summary for record in records]}
    for row in rows:
        texts[row.system] = [summary.text for _, summary in row.results]
        for record, summary in row.results:
            if not summary.text:
                cli.report(f"{record.where}: {summary.status}: no summary from {row.system}")
    for name in filter(lambda name: mostly_paragraphs(texts[name]), texts):
        cli.report(f"{name}: sentences share a line, which lowers ROUGE-L; papers put one a line")


def main(arguments: list[str]) -> int:
    parser = cli.Parser(prog="tfsumm evaluate", description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="texts with their reference summaries")
    add(
        "--model",
        action="append",
        default=[],
        help="a shipped model, a run or model folder, grpc://HOST:PORT/NAME, lead, textrank or "
        "oracle; may be repeated",
    )
    add(
        "--predictions",
        action="append",
        default=[],
        metavar="FILE",
        help="one summary a record, in the corpus's order; may be repeated",
    )
    add("--first", type=int, metavar="N", help="score only the first N records")
    add("--json", action="store_true", help="print a line of JSON for each system")
    add("--recall", action="store_true", help="report recall in place of F1")
    add("--limit-bytes", type=int, metavar="N", help="cut summaries and references at N bytes")
    add("--limit-words", type=int, metavar="N", help="cut summaries and references at N words")
    add(
        "--references",
        choices=REFERENCE_RULES,
        help="how several references count; default: best, but average for recall or a limit",
    )
    add("--save-predictions", metavar="FOLDER", help="write each model's summaries there")
    add_model_options(parser)
    corpus_options.add_arguments(parser)
    given = parser.parse_intermixed_args(arguments)
    rows = evaluate(
        given.files,
        given.model,
        given.predictions,
        first=given.first,
        recall=given.recall,
        limit_bytes=given.limit_bytes,
        limit_words=given.limit_words,
        references=given.references,
        save_predictions=given.save_predictions,
        reading=corpus_options.from_arguments(given),
        **{name: getattr(given, name) for name in MODEL_OPTIONS},
    )

    from tfsumm.evaluation.report import format_report

    results = "\n".join(row.as_json() for row in rows) if given.json else format_report(rows)
    print(cli.printable(results))
    return 0 if all(summary.text for row in rows for _, summary in row.results) else 1


if __name__ == "__main__":
    cli.run(main)
