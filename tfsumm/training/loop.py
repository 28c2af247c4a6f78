"""The training loop: update, validate, checkpoint, stop."""

import math
import signal
import time
from contextlib import ExitStack

import numpy as np

from tfsumm import runtime
from tfsumm.cli import report
from tfsumm.errors import UserError
from tfsumm.training.batches import Batches
from tfsumm.training.journal import Journal
from tfsumm.training.learner import Learner, values_of
from tfsumm.training.optimizer import learning_rate
from tfsumm.training.progress import Progress
from tfsumm.training.run_folder import RunFolder, save_checkpoint
from tfsumm.training.signals import signals_handled_by

# Votes to stop are summed over the replicas, so that all workers stop at the same step.
OUT_OF_TIME, INTERRUPTED = 1.0, 4096.0
FLOAT16_OVERFLOWS = 20


class Loop:
    """`run` is None on a worker that is not the chief: it writes nothing."""

    def __init__(
        self, learner: Learner, batches: Batches, progress: Progress, run: RunFolder | None
    ) -> None:
        self.learner, self.batches, self.progress, self.run = learner, batches, progress, run
        self.settings = settings = learner.settings
        self.last_step = settings.epochs * batches.per_epoch
        self.last_step = min(self.last_step, settings.max_steps or self.last_step)
        self.validation = batches.validation()
        self.journal: Journal | None = None
        self.overflows = 0  # steps in a row

    def train(self, validate_first: bool) -> None:
        progress = self.progress
        votes = OUT_OF_TIME * progress.is_out_of_time(self.settings)
        caught: list[int] = []  # a signal waits, so that the step in hand can end and be saved
        with ExitStack() as stack:
            stack.enter_context(signals_handled_by(lambda number, _: caught.append(number)))
            if self.run:
                journal = Journal(self.run, self.settings, progress, self.last_step)
                self.journal = stack.enter_context(journal)
            batches = iter(self.batches.training(progress.step))
            runtime.keep_freed_memory()  # again: building a dataset undoes it
            if validate_first:
                self._validate(scheduled=False)
            if self._is_over(votes):
                report(f"step {progress.step} is already at the limit {self._limit()}")
            started = time.perf_counter() - progress.seconds
            while not self._is_over(votes):
                late = progress.is_out_of_time(self.settings)
                votes = self._step(batches, INTERRUPTED if caught else OUT_OF_TIME * late, started)
                self._do_what_is_due(votes)
            if votes < INTERRUPTED and progress.validated_step < progress.step:
                self._validate(scheduled=False)
            self._checkpoint()
        if votes >= INTERRUPTED or caught:
            report(f"stopped at step {progress.step}; the same command resumes from there")
            if signal.SIGTERM in caught:
                signal.raise_signal(signal.SIGTERM)
            raise KeyboardInterrupt
        report(
            f"finished at step {progress.step}, on {self._limit()}; "
            f"the best weights are step {progress.best_step}'s"
        )
        if progress.best_step == progress.step:
            report("those are the last; to train further, run this again with that limit raised")

    def _limit(self) -> str:
        """The setting that ends the run."""
        name = "max_minutes"
        if self.progress.has_stalled(self.settings):
            name = "patience"
        elif self.progress.step >= self.last_step:
            name = "max_steps" if self.last_step == self.settings.max_steps else "epochs"
        return f"{name}={getattr(self.settings, name)}"

    def _is_over(self, votes: float) -> bool:
        finished = self.progress.step >= self.last_step or self.progress.has_stalled(self.settings)
        return finished or votes > 0

    def _step(self, batches: object, vote: float, started: float) -> float:
        step, epoch = self.progress.step + 1, self.progress.step // self.batches.per_epoch + 1
        rate = learning_rate(self.settings, step, epoch)
        outcome = self.learner.update(batches, step, rate, vote)
        # In float16 a gradient overflows now and then; that update was skipped, and no harm done.
        self.overflows = 0 if math.isfinite(outcome.gradient_norm) else self.overflows + 1
        allowed = FLOAT16_OVERFLOWS if self.settings.precision == "mixed_float16" else 0
        self._require(math.isfinite(outcome.loss) and self.overflows <= allowed)
        self.progress.step, self.progress.seconds = step, time.perf_counter() - started
        if self.journal:
            self.journal.stepped(outcome, epoch, rate)
        return outcome.votes

    def _do_what_is_due(self, votes: float) -> None:
        step, interval = self.progress.step, self.settings.validation_steps
        if step % self.batches.per_epoch == 0 or (interval and step % interval == 0):
            self._validate(scheduled=True)
        if self._is_over(votes):
            return  # the last step is saved once it has been validated
        if step % self.settings.checkpoint_steps == 0:
            self._checkpoint()
        if self.journal:
            self.journal.write(due=self.progress.validated_step == step)

    def _validate(self, scheduled: bool) -> None:
        loss = self.learner.validation_loss(self.validation)
        self._require(math.isfinite(loss))
        best = self.progress.record_validation(loss, scheduled)
        if best and self.run:
            save_checkpoint(self.run.best, self.learner.averaged_weights(), self.progress)
        if self.journal:
            self.journal.validated(loss, best)

    def _checkpoint(self) -> None:
        if self.run and self.journal:
            arrays = values_of(self.learner.variables)
            self._require(all(np.isfinite(array).all() for array in arrays.values()))
            self.journal.write(due=True)
            save_checkpoint(self.run.last, arrays, self.progress)

    def _require(self, finite: bool) -> None:
        if not finite:
            kept = " The last good checkpoint is kept." if self.run and self.run.has_started else ""
            raise UserError(
                f"the loss stopped being finite after step {self.progress.step}.{kept} "
                "Train a new run with a lower learning_rate"
            )
