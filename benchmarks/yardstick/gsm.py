"""GSM in plain PyTorch: the speed yardstick for the abstractive model."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

PAD, UNKNOWN, START, END = range(4)
State = tuple[Tensor, Tensor]


def pad(rows: list[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)


class GSM(nn.Module):
    """`hidden` is the width of h, h', h'' and the decoder; each encoder direction has half."""

    def __init__(self, vocabulary: int, embedding: int, hidden: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(vocabulary, embedding)
        self.drop = nn.Dropout(0.0)
        # Padded, which on CPU takes oneDNN's fused LSTM: faster than packed sequences.
        self.encoder = nn.LSTM(embedding, hidden // 2, batch_first=True, bidirectional=True)
        self.fuse = nn.Linear(2 * hidden, 2 * hidden, bias=False)
        self.match = nn.LSTM(2 * hidden, hidden, batch_first=True)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.key_value = nn.Linear(hidden, 2 * hidden, bias=False)
        self.bridge = nn.Linear(hidden, hidden)
        self.attention_key = nn.Linear(hidden, hidden)
        self.attention_query = nn.Linear(hidden, hidden, bias=False)
        self.attention_score = nn.Linear(hidden, 1, bias=False)
        self.cell = nn.LSTMCell(embedding + hidden, hidden)
        self.readout = nn.Linear(embedding + 2 * hidden, embedding)
        self.output = nn.Linear(embedding, vocabulary)
        self.switch = nn.Linear(2 * hidden, 1)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor, State]:
        """Returns h'', its attention keys, the padding bias and the decoder's first state."""
        real = source != PAD
        bias = torch.where(real, 0.0, -1e9)[:, None]
        h = self.drop(self.encoder(self.drop(self.embed(source)))[0])
        c = torch.softmax(h @ h.mT + bias, -1) @ h
        r, g = self.fuse(torch.cat([h, c], -1)).chunk(2, -1)
        matched = self.match(torch.cat([h, torch.lerp(h, r.tanh(), g.sigmoid())], -1))[0]
        key, value = self.key_value(matched).chunk(2, -1)
        gate = nn.functional.scaled_dot_product_attention(self.query(h), key, value, bias)
        memory = matched * gate.sigmoid()
        first = self.bridge((memory * real[..., None]).sum(1) / real.sum(1, keepdim=True)).tanh()
        return memory, self.attention_key(memory), bias[:, 0], (first, torch.zeros_like(first))

    def step(
        self,
        token: Tensor,
        state: State,
        source: Tensor,
        memory: Tensor,
        keys: Tensor,
        bias: Tensor,
    ) -> tuple[Tensor, State]:
        """One decoder step: next-token probabilities [rows, vocabulary] and the new state."""
        energy = self.attention_score((keys + self.attention_query(state[0])[:, None]).tanh())
        alpha = torch.softmax(energy[..., 0] + bias, -1)
        context = (alpha[:, None] @ memory)[:, 0]
        previous = self.drop(self.embed(token))
        state = self.cell(torch.cat([previous, context], -1), state)
        features = torch.cat([state[0], context], -1)
        readout = self.readout(torch.cat([previous, features], -1)).tanh()
        generate = torch.softmax(self.output(self.drop(readout)), -1)
        copy = self.switch(features).sigmoid()
        return ((1 - copy) * generate).scatter_add(1, source, copy * alpha), state

    def loss(self, source: Tensor, target: Tensor, sampling: float = 0.1) -> Tensor:
        memory, keys, bias, state = self.encode(source)
        token, losses = torch.full((len(source),), START), []
        for wanted in target.unbind(1):
            probabilities, state = self.step(token, state, source, memory, keys, bias)
            losses.append(-(probabilities.gather(1, wanted[:, None])[:, 0] + 1e-9).log())
            own = torch.rand(len(source)) < sampling
            token = torch.where(own, probabilities.argmax(-1), wanted)
        return torch.stack(losses, 1)[target != PAD].mean()

    def beam_search(self, source: Tensor, beam: int, shortest: int, longest: int) -> Tensor:
        """The best hypothesis by mean log-probability, [rows, steps]; PAD follows END."""
        rows = len(source)
        memory, keys, bias, state = self.encode(source)
        source, memory, keys, bias, h, c = (
            x.repeat_interleave(beam, 0) for x in (source, memory, keys, bias, *state)
        )
        scores = torch.full((rows, beam), -1e9).index_fill(1, torch.tensor(0), 0.0)
        tokens, done = torch.full((rows * beam, 1), START), torch.zeros(rows * beam, dtype=bool)
        for step in range(longest):
            probabilities, (h, c) = self.step(tokens[:, -1], (h, c), source, memory, keys, bias)
            gains = (probabilities + 1e-12).log()
            gains[:, : END + (step < shortest)] = -1e9
            gains[done] = -1e9
            gains[done, PAD] = 0.0
            scores, best = (scores.view(-1, 1) + gains).view(rows, -1).topk(beam)
            parent = (best // gains.size(1) + torch.arange(rows)[:, None] * beam).flatten()
            token = (best % gains.size(1)).flatten()
            tokens, h, c = torch.cat([tokens[parent], token[:, None]], 1), h[parent], c[parent]
            done = done[parent] | (token == END)
            if done.all():
                break
        winner = (scores / (tokens[:, 1:] != PAD).sum(1).view(rows, beam)).argmax(1)
        return tokens.view(rows, beam, -1)[torch.arange(rows), winner, 1:]
