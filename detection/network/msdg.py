"""The MSDG network. Equation numbers are its paper's. B: batch, T: steps, V: variables, D: features, H: hidden."""

import math

import torch
from torch import Tensor, nn

from detection.settings import MSDGSettings


class ScaleBranch(nn.Module):
    """One window size: a graph for each step, a graph network on it, and an LSTM along the steps."""

    def __init__(self, variables: int, scale: int, settings: MSDGSettings) -> None:
        super().__init__()
        size = settings.features
        self.scale, self.dynamic = scale, settings.dynamic
        if self.dynamic:
            self.query_key = nn.Linear(scale, 2 * size, bias=False)
            self.bias = nn.Parameter(0.5 * torch.randn(variables, 2 * size))  # per variable, to tell them apart
        else:
            self.fixed = nn.Parameter(torch.zeros(variables, variables))
        self.local = nn.Linear(scale, size)
        self.own, self.passed = nn.Linear(size, size), nn.Linear(size, size, bias=False)
        self.lstm = nn.LSTM(variables * size, settings.hidden, batch_first=True)

    def graph(self, segments: Tensor) -> Tensor:  # [B, T, V, scale] -> [B, T, V, V], or [V, V] if static
        if not self.dynamic:
            return self.fixed.softmax(dim=-1)
        query, key = (self.query_key(segments) + self.bias).chunk(2, dim=-1)  # (6), (7)
        return (query / math.sqrt(key.shape[-1]) @ key.transpose(-1, -2)).softmax(dim=-1)  # (8), (9)

    def forward(self, x: Tensor, steps: int) -> Tensor:  # [B, rows, V] -> [B, T, H]
        segments = x.unfold(1, self.scale, 1)[:, -steps:]  # (3), (4)
        local = self.local(segments).tanh()  # (10)
        spatial = (self.own(local) + self.passed(self.graph(segments) @ local)).tanh()  # (11)
        return self.lstm(spatial.flatten(2))[0]  # (12)


class DynamicGraphNetwork(nn.Module):
    def __init__(self, variables: int, settings: MSDGSettings) -> None:
        super().__init__()
        self.steps = settings.window
        self.branches = nn.ModuleList(ScaleBranch(variables, scale, settings) for scale in settings.scales)  # (5)
        self.decoder = nn.LSTM(len(settings.scales) * settings.hidden, settings.hidden, batch_first=True)
        self.output = nn.Linear(settings.hidden, variables)

    def forward(self, x: Tensor) -> Tensor:  # [B, rows, V] -> [B, V], which sums to equation 13
        features = torch.cat([branch(x, self.steps) for branch in self.branches], dim=-1)
        return ((self.output(self.decoder(features)[0]) - x[:, -self.steps :]) ** 2).mean(dim=1) / x.shape[-1]

    def loss(self, x: Tensor, *, noise: torch.Generator) -> Tensor:
        return self(x).sum(dim=1).mean()
