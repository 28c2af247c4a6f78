"""The papers' equations in NumPy, one row and one step at a time, for the layers to equal."""

import numpy as np


def randomize(layer, seed=0, spread=0.5):
    """Zero biases and small weights would hide a missing term."""
    chance = np.random.default_rng(seed)
    for weight in layer.weights:
        weight.assign(chance.normal(0, spread, weight.shape).astype("float32"))
    return layer


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    raised = np.exp(x - x.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def linear(layer, x):
    """Without the layer's activation."""
    return x @ layer.kernel.numpy().astype(float) + (layer.bias.numpy() if layer.use_bias else 0)


def parts(cell, count):
    weights = (cell.kernel, cell.recurrent_kernel, cell.bias)
    return [np.split(weight.numpy().astype(float), count, -1) for weight in weights]


def gru_step(cell, x, state):
    (w_u, w_r, w_h), (u_u, u_r, u_h), (b_u, b_r, b_h) = parts(cell, 3)
    h = state[0]
    update = sigmoid(x @ w_u + h @ u_u + b_u)
    reset = sigmoid(x @ w_r + h @ u_r + b_r)
    candidate = np.tanh(x @ w_h + (reset * h) @ u_h + b_h)
    return ((1 - update) * candidate + update * h,)


def lstm_step(cell, x, state):
    h, c = state
    i, f, g, o = (x @ w + h @ u + b for w, u, b in zip(*parts(cell, 4), strict=True))
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


def recur(layer, inputs):
    """A `Recurrence` over one unpadded row, [time, features]."""
    step = lstm_step if layer.cell == "lstm" else gru_step

    def one_way(cell, inputs):
        state, outputs = (np.zeros(layer.units),) * 2, []
        for x in inputs:
            state = step(cell, x, state)
            outputs.append(state[0])
        return np.array(outputs)

    states = one_way(layer.forwards.cell, inputs)
    if layer.bidirectional:
        states = np.hstack([states, one_way(layer.backwards.cell, inputs[::-1])[::-1]])
    return states
