"""Carries out a job: prepare the data, train or resume, export."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import tensorflow as tf

from tfsumm import architectures
from tfsumm.cli import report
from tfsumm.corpus.records import Record
from tfsumm.errors import UserError
from tfsumm.evaluation.scores import Row
from tfsumm.evaluation.systems import score_models
from tfsumm.inference import saved_model
from tfsumm.inference.versions import newest_version, read_description
from tfsumm.text.vocabulary import Vocabulary
from tfsumm.training import cache
from tfsumm.training.batches import Batches
from tfsumm.training.cluster import Cluster
from tfsumm.training.corpus import Corpus, describe
from tfsumm.training.job import Job
from tfsumm.training.learner import Learner, values_of
from tfsumm.training.loop import Loop
from tfsumm.training.parent import open_parent
from tfsumm.training.preparation import prepare
from tfsumm.training.progress import Progress
from tfsumm.training.run_folder import RunFolder, load_checkpoint
from tfsumm.training.settings import Settings
from tfsumm.training.start import first_vocabulary, first_weights
from tfsumm.training.trained import Trained


def fit(job: Job, settings: Settings, run: RunFolder | None) -> Corpus:
    """Trains to the end. `run` is None on a worker that is not the chief."""
    cluster = Cluster(settings)
    settings = settings.model_copy(update={"replicas": cluster.replicas})
    resumes = run is not None and run.has_started
    parent = open_parent(job.init_from).trained() if job.init_from and not resumes else None
    corpus = prepared_corpus(job, settings)
    vocabulary = run.vocabulary() if run and resumes else first_vocabulary(corpus, settings, parent)
    cluster.require_agreement(job.data_digest, settings.model_dump(), vocabulary.keys)
    facts = corpus.facts(vocabulary)
    recipe = architectures.recipe(settings)
    report(describe(facts, vocabulary, recipe.example_settings()))
    if parent:
        known = corpus.coverage(parent.vocabulary, corpus.counts)
        report(f"fine-tuning {job.init_from}, which knows {known:.1%} of the training tokens")

    learner = Learner(recipe, settings, len(vocabulary), cluster)
    progress = Progress()
    if run:
        progress = restore(learner, run, corpus, vocabulary, parent)
        origin = run.origin() if resumes else job.origin
        run.begin(origin | {"counts": facts}, settings, vocabulary)
    if cluster.has_workers:
        progress = Progress(**cluster.json_from_chief(asdict(progress)))
        learner.assign({n: cluster.from_chief(v) for n, v in values_of(learner.variables).items()})
    size = sum(weight.shape.num_elements() for weight in learner.weights.values())
    report(f"training {settings.architecture}: {size:,} weights, {cluster.replicas} replica(s)")
    loop = Loop(learner, Batches(corpus, vocabulary, recipe, settings), progress, run)
    # Fine-tuning has to beat the weights that it starts from.
    loop.train(validate_first=job.init_from is not None and progress.step == 0)
    return corpus


def prepared_corpus(job: Job, settings: Settings) -> Corpus:
    recipe = architectures.recipe(settings)

    def fill(folder: Path) -> None:
        train, valid = (job.records(paths) for paths in (job.train, job.valid))
        prepare(recipe, train, valid, folder)

    key = cache.digest(job.data_digest, recipe.example_settings(), cache.code_digest(recipe))
    return Corpus(cache.cached(key, fill), settings.seed, hold_out=not job.valid)


def restore(
    learner: Learner, run: RunFolder, corpus: Corpus, vocabulary: Vocabulary, parent: Trained | None
) -> Progress:
    if not run.has_started:
        learner.assign(first_weights(learner, corpus, vocabulary, parent))
        learner.start_averaging()
        return Progress()
    arrays, progress = load_checkpoint(run.last)
    learner.assign(arrays)
    report(f"resuming from step {progress.step}")
    return progress


def export_run(run: RunFolder, validation: list[Record]) -> tuple[Path, list[Row]]:
    """The run's newest export, written now unless it has not trained since the last one, and its
    scores beside `lead`'s."""
    trained = run.trained()
    rows: list[Row] = []

    def score(version: Path) -> dict[str, Any]:
        report("scoring the best weights on the validation set")
        rows.extend(score_models([version, "lead"], validation))
        scores = {"count": rows[0].count, "model": rouge_of(rows[0]), "lead": rouge_of(rows[1])}
        run.keep_scores(trained, scores)
        return scores

    export = newest_version(run.exports)
    if export and read_description(export)["steps"] == trained.steps:
        score(export)
    else:
        export = saved_model.publish(trained, run.exports, score)
    return export, [replace(rows[0], system=str(export)), rows[1]]


def rouge_of(row: Row) -> dict[str, float]:
    return {name: round(getattr(row, name), 2) for name in ("rouge1", "rouge2", "rougeL")}


def validation_records(job: Job, corpus: Corpus) -> list[Record]:
    wanted = set((corpus.valid - (corpus.training_records if job.valid else 0)).tolist())
    records = job.records(job.valid or job.train)
    return [record for number, record in enumerate(records) if number in wanted]


@contextmanager
def plain_errors() -> Iterator[None]:
    """The errors for a full disk, full memory and a lost worker, in one line."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UserError(f"out of disk space ({error}); free some and run this again") from error
    except tf.errors.ResourceExhaustedError as error:
        lacking = "memory; lower batch_size, or" if "OOM" in error.message else "disk space;"
        raise UserError(f"out of {lacking} free some and run this again") from error
    except (tf.errors.UnavailableError, tf.errors.AbortedError) as error:
        raise UserError("lost another worker; start all of them again to resume") from error
