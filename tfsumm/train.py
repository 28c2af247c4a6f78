"""Trains a model on pairs of text and summary, scores it and exports it. Run again, it resumes."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tfsumm import architectures, cli
from tfsumm.corpus import options as corpus_options
from tfsumm.corpus.options import DEFAULTS, ReadOptions
from tfsumm.corpus.paths import AnyPath, Paths, as_paths
from tfsumm.errors import UserError
from tfsumm.files import user_path
from tfsumm.inference.versions import locate

if TYPE_CHECKING:
    from tfsumm.evaluation.scores import Row


class Result(NamedTuple):
    export: Path
    """The SavedModel's version folder."""
    scores: Sequence["Row"]
    """Its ROUGE on the validation set, then `lead`'s."""


def train(
    architecture: str,
    train: Paths,
    out: AnyPath,
    valid: Paths | None = None,
    *,
    config: AnyPath | None = None,
    init_from: AnyPath | None = None,
    reading: ReadOptions = DEFAULTS,
    **settings: Any,
) -> Result | None:
    """`settings`, `preset` among them, win over `config`. Of several workers, only the chief
    exports and gets a result."""
    from tfsumm.training.job import Job, is_chief
    from tfsumm.training.run_folder import RunFolder
    from tfsumm.training.settings import read_toml

    if misplaced := settings.keys() & vars(reading).keys():
        raise UserError(f"give {min(misplaced)} as reading=ReadOptions({min(misplaced)}=...)")
    given = (read_toml(user_path(config)) if config else {}) | settings
    if given.setdefault("architecture", architecture) != architecture:
        raise UserError(f"{config} is for {given['architecture']}; train that, or use another file")
    parent = locate(init_from) if init_from else None
    job = Job(as_paths(train), as_paths(valid or ()), reading, RunFolder(user_path(out)), parent)
    resolved = job.settings(given)
    job.check_files()
    chief = is_chief()
    with job.run.claimed() if chief else nullcontext():
        job.require_same_origin()
        job.announce_columns()

        from tfsumm.training import runner

        with runner.plain_errors():
            corpus = runner.fit(job, resolved, job.run if chief else None)
            if not chief:
                return None
            export, scores = runner.export_run(job.run, runner.validation_records(job, corpus))
    cli.report(f"exported {export}")
    refusals = Counter(summary.status for _, summary in scores[0].results if not summary.text)
    for status, count in refusals.items():
        cli.report(f"{count:,} validation texts got no summary and score 0: {status}")
    return Result(export, scores)


def show(result: Result | None) -> None:
    from tfsumm.evaluation.scores import format_table

    if result is not None:
        print(cli.printable(format_table(result.scores)), flush=True)
        run = shlex.quote(str(result.export.parents[1]))
        cli.report(f"lead takes the first sentences. Try: tfsumm summarize FILE --model {run}")


def main(arguments: list[str]) -> int:
    parser = cli.Parser(prog="tfsumm train", description=__doc__)
    add = parser.add_argument
    add(
        "architecture",
        nargs="?",
        choices=architectures.PACKAGES,
        help="without one, both models train on the bundled sample, into runs/demo",
    )
    files: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    add("--train", help="texts with their summaries", **files)
    add("--valid", help="the same for validation (default: a part of --train)", **files)
    add("--out", metavar="RUN", help="the run's folder")
    add("--preset", choices=("small", "paper"), help="the settings to start from (default: small)")
    add("--config", metavar="FILE.toml", help="settings, one `key = value` a line")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting")
    add("--init-from", metavar="MODEL", help="a shipped model, run or export to fine-tune")
    corpus_options.add_arguments(parser)
    given, strays = parser.parse_known_args(arguments)
    if strays:
        parser.error(
            f"unrecognized arguments: {' '.join(strays)}; files follow --train, and each setting "
            "has its own --set KEY=VALUE"
        )
    settings = parse_settings(given.set) | ({"preset": given.preset} if given.preset else {})

    if given.architecture is None:
        if given.train or given.valid or given.config or given.init_from:
            parser.error(f"name the architecture first: {', '.join(architectures.PACKAGES)}")
        from tfsumm.training.demo import demo_jobs

        for job in demo_jobs(user_path(given.out or "runs/demo")):
            show(train(**job | settings))
        return 0
    if not given.train or not given.out:
        parser.error("give the pairs with --train and a folder with --out")
    result = train(
        given.architecture,
        given.train,
        given.out,
        given.valid,
        config=given.config,
        init_from=given.init_from,
        reading=corpus_options.from_arguments(given),
        **settings,
    )
    show(result)
    return 0


def parse_settings(assignments: list[str]) -> dict[str, Any]:
    settings = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f"--set {assignment} has no value; write --set KEY=VALUE")
        if key in ("architecture", "train", "valid", "out", "config", "init_from", "reading"):
            raise UserError(f"{key} is not a setting; see tfsumm train --help")
        settings[key] = value
    return settings


if __name__ == "__main__":
    cli.run(main)
