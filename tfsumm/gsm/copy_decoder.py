"""GSM's copy switch (eq. 19)."""

from typing import Any

from keras import ops

from tfsumm.gsm.attention_decoder import AttentionDecoder
from tfsumm.gsm.decoder import Reading
from tfsumm.gsm.prediction import Mixed
from tfsumm.layers.basics import Tensor, dense, serializable


@serializable
class CopyDecoder(AttentionDecoder):
    """With probability p = sigmoid(W s_i + U c_i + b), writes a token that it attends to."""

    EXPLAINS = ("attention", "copy_probability")

    def __init__(self, *sizes: Any, **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.switch = dense(self, 2 * self.hidden_size, 1)

    def predict(self, reading: Reading, ids: Tensor, seed: Tensor | None = None) -> Mixed:
        switch = self.switch(ops.concatenate([reading.state, reading.context], 2))
        copy = ops.sigmoid(ops.cast(switch, "float32"))
        copied = copy * ops.cast(reading.attention, "float32")
        return Mixed(1 - copy, ops.softmax(self.logits(reading, seed)), copied, ids)
