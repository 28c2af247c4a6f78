"""Updates weights with TensorFlow's fused Adam and Adadelta kernels, and keeps their average.

Keras's optimizers give the same numbers, but pass over each weight a dozen times and clip each
replica's gradient by itself.
"""

from collections.abc import Sequence

import tensorflow as tf

from tfsumm.training.settings import Settings

ADAM_BETAS, ADAM_EPSILON = (0.9, 0.999), 1e-8
ADADELTA_RHO, ADADELTA_EPSILON = 0.95, 1e-6


def learning_rate(settings: Settings, step: int, epoch: int) -> float:
    """Both count from 1. The schedule never looks at when training will end, so a run that is
    given more steps continues just as a longer run would have."""
    rate = settings.learning_rate * min(1, step / max(settings.warmup_steps, 1))
    if settings.decay_steps:
        rate *= min(1, settings.decay_steps / step) ** 0.5
    if settings.halve_from_epoch:
        rate *= 0.5 ** max(0, epoch - settings.halve_from_epoch + 1)
    return rate


class Optimizer:
    """Create it in the strategy's scope, and call `apply` on every replica."""

    def __init__(self, weights: dict[str, tf.Variable], settings: Settings) -> None:
        self.weights, self.settings = weights, settings
        kinds = ["first", "second"] + ["average"] * bool(settings.averaging)
        self.slots = {
            f"{kind}:{name}": tf.Variable(tf.zeros(weight.shape), trainable=False)
            for kind in kinds
            for name, weight in weights.items()
        }

    def averages(self) -> dict[str, tf.Variable]:
        """By weight. They are what is validated and exported, where `averaging` is on."""
        names = self.weights if self.settings.averaging else ()
        return {name: self.slots[f"average:{name}"] for name in names}

    def apply(self, gradients: Sequence[tf.Tensor], step: tf.Tensor, rate: tf.Tensor) -> None:
        """`step` counts from 1."""
        step = tf.cast(step, tf.float32)
        for (name, weight), gradient in zip(self.weights.items(), gradients, strict=True):
            first, second = (self.slots[f"{kind}:{name}"].handle for kind in ("first", "second"))
            common = {"var": weight.handle, "lr": rate, "grad": tf.convert_to_tensor(gradient)}
            if self.settings.optimizer == "adam":
                beta1, beta2 = ADAM_BETAS
                tf.raw_ops.ResourceApplyAdam(
                    m=first, v=second, beta1=beta1, beta2=beta2, beta1_power=beta1**step,
                    beta2_power=beta2**step, epsilon=ADAM_EPSILON, **common,
                )  # fmt: skip
            else:
                tf.raw_ops.ResourceApplyAdadelta(
                    accum=first, accum_update=second, rho=ADADELTA_RHO, epsilon=ADADELTA_EPSILON,
                    **common,
                )  # fmt: skip
        # Early on, the average spans about the last tenth of the steps.
        share = tf.maximum(1 - self.settings.averaging, 10 / (9 + step))
        for name, average in self.averages().items():
            tf.raw_ops.ResourceApplyGradientDescent(
                var=average.handle, alpha=share, delta=average - self.weights[name]
            )
