"""MSTUAD's layers as a textbook writes them: the peer of our training."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch import Tensor

from detection.network.layers import GraphLSTM, KANLayer, MultiScaleAttention


def plain_lstm(self: GraphLSTM, x: Tensor, graph: Tensor) -> Tensor:
    """One gate at a time, as the equations are written."""
    weights = torch.cat([self.from_hidden.weight, self.from_input.weight], dim=1).split(self.features)
    biases = self.from_input.bias.split(self.features)
    h = c = n = m = x.new_zeros(len(x), x.shape[2], self.features)
    states = []
    for x_t in x.unbind(1):
        gates = []
        for k in range(4):
            mixed = linear = torch.cat([h, x_t], dim=-1) @ weights[k].T + biases[k]
            for depth, layer in enumerate(self.convolutions):
                mixed = graph @ (mixed.relu() if depth else mixed) @ layer[k]
            gates.append(mixed + linear)
        carried, m = gates[0] + m, torch.maximum(gates[0] + m, gates[1])
        keep, admit = (carried - m).exp(), (gates[1] - m).exp()
        c, n = keep * c + admit * gates[3].tanh(), keep * n + admit
        h = gates[2].sigmoid() * c / n.clamp(min=1e-12)
        states.append(h)
    return torch.stack(states, dim=1)


def plain_attention(self: MultiScaleAttention, x: Tensor) -> Tensor:
    local = self.local(x.transpose(1, 2))
    return x * self.mix((local + sum(strip(local) for strip in self.strips)).transpose(1, 2))


def plain_basis(self: KANLayer, x: Tensor) -> Tensor:
    """The Cox-de Boor recursion."""
    grid = (torch.arange(len(self.knots) + 4, device=x.device) + self.knots[0] - 2) * self.step
    x = x[..., None]
    bases = ((x >= grid[:-1]) & (x < grid[1:])).to(x.dtype)
    for k in (1, 2, 3):
        bases = ((x - grid[: -k - 1]) * bases[..., :-1] + (grid[k + 1 :] - x) * bases[..., 1:]) / (k * self.step)
    return bases


@contextmanager
def plain_layers() -> Iterator[None]:
    with (
        patch.object(GraphLSTM, "forward", plain_lstm),
        patch.object(MultiScaleAttention, "forward", plain_attention),
        patch.object(KANLayer, "basis", plain_basis),
    ):
        yield
