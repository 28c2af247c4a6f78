"""How far a run has come, and when it is over."""

from dataclasses import dataclass

from tfsumm.training.settings import Settings

FEWEST_STALE_STEPS = 100
"""On a tiny corpus an epoch is a step or two: too few to conclude that learning has stopped."""


@dataclass
class Progress:
    """With the weights and the optimizer's slots, this is a run's whole state: the data's order
    and every random draw follow from the seed and the step."""

    step: int = 0
    seconds: float = 0.0
    validated_step: int = -1
    best_loss: float | None = None
    best_step: int = 0
    # Early stopping watches only the scheduled validations, so a stop and resume changes nothing.
    watched_loss: float | None = None
    watched_step: int = 0
    stale_validations: int = 0

    def record_validation(self, loss: float, scheduled: bool) -> bool:
        """Returns whether these are the best weights yet."""
        self.validated_step = self.step
        if scheduled and (self.watched_loss is None or loss < self.watched_loss):
            self.watched_loss, self.watched_step, self.stale_validations = loss, self.step, 0
        elif scheduled:
            self.stale_validations += 1
        best = self.best_loss is None or loss < self.best_loss
        if best:
            self.best_loss, self.best_step = loss, self.step
        return best

    def has_stalled(self, settings: Settings) -> bool:
        stale_steps = self.step - self.watched_step
        return 0 < settings.patience <= self.stale_validations and stale_steps >= FEWEST_STALE_STEPS

    def is_out_of_time(self, settings: Settings) -> bool:
        return 0 < 60 * settings.max_minutes <= self.seconds
