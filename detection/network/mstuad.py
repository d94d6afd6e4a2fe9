"""The two MSTUAD networks. Both read a window and its graph through the same attention and graph LSTM."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from detection.network.layers import VAE, GraphLSTM, MultiScaleAttention, graph_loss, normalise_graph
from detection.settings import MSTUADSettings

_HEAVY_TAIL = 8.0  # degrees of freedom of the training loss
_SIDE_WEIGHT = 0.01  # of the graph loss and the divergence; at the paper's weight they drown the prediction


class Encoder(nn.Module):
    """The multi-scale spatial-temporal graph model. One LSTM step reads `patch` rows."""

    def __init__(self, variables: int, settings: MSTUADSettings, extras: int = 0) -> None:
        super().__init__()
        self.patch = settings.patch
        self.attention = MultiScaleAttention(variables) if settings.attention else nn.Identity()
        self.lstm = GraphLSTM(self.patch * (1 + extras), settings.features, settings.layers)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:  # [B, T, V, 1 + extras] -> [B, T / patch, V, D]
        x = torch.cat([self.attention(x[..., 0])[..., None], x[..., 1:]], dim=-1)
        x = functional.pad(x, (0, 0, 0, 0, -x.shape[1] % self.patch, 0))
        return self.lstm(x.unflatten(1, (-1, self.patch)).transpose(2, 3).flatten(3), normalise_graph(edges))


class Reconstructor(nn.Module):
    """The paper's network: the VAE rebuilds the hidden states of the whole window."""

    def __init__(self, variables: int, settings: MSTUADSettings) -> None:
        super().__init__()
        self.balance = settings.balance
        self.encoder = Encoder(variables, settings) if settings.graph_model else None
        per_variable = -(-settings.window // settings.patch) * settings.features if self.encoder else settings.window
        self.vae = VAE(variables * per_variable, settings.latent, variables * per_variable, settings.kan, reach=1.0)

    def _rebuild(self, x: Tensor, edges: Tensor, noise: torch.Generator | None) -> tuple[Tensor, Tensor, Tensor]:
        hidden = x[..., None] if self.encoder is None else self.encoder(x[..., None], edges)
        rebuilt, divergence = self.vae(hidden.flatten(1), noise)
        return hidden, rebuilt.view_as(hidden) - hidden, divergence

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:  # [B, T, V], [B, V, V] -> [B, V]
        return self._rebuild(x, edges, None)[1].abs().sum(dim=(1, 3))  # (22)

    def loss(self, x: Tensor, edges: Tensor, *, noise: torch.Generator) -> Tensor:
        hidden, error, divergence = self._rebuild(x, edges, noise)
        coupling = 0.0 if self.encoder is None else graph_loss(hidden[:, -1], edges)
        return coupling + self.balance * ((error**2).mean() + divergence)  # (19) to (21)


class Corrector(nn.Module):
    """The default's network: the VAE turns each variable's state into a correction of its next mean and spread."""

    EXTRAS = 1  # beside each value, the size of its last error

    def __init__(self, variables: int, settings: MSTUADSettings) -> None:
        super().__init__()
        self.balance = settings.balance
        self.encoder = Encoder(variables, settings, self.EXTRAS) if settings.graph_model else None
        self.identity = nn.Parameter(0.5 * torch.randn(variables, 3))
        state = settings.features if self.encoder else 1 + self.EXTRAS
        self.vae = VAE(state + 3 + 3, settings.latent, 2, settings.kan)
        self.gain = nn.Parameter(torch.full((variables, 2), 0.1))

    def _predict(self, x: Tensor, now: Tensor, edges: Tensor, noise: torch.Generator | None) -> tuple[Tensor, ...]:
        state = x[:, -1] if self.encoder is None else self.encoder(x, edges)[:, -1]
        decoded, divergence = self.vae(torch.cat([state, now, self.identity.expand(len(x), -1, -1)], dim=-1), noise)
        return 2 * torch.tanh(decoded * self.gain / 2), state, divergence

    def forward(self, x: Tensor, now: Tensor, edges: Tensor) -> Tensor:
        """x: the earlier rows [B, T, V, 2]. now: what is known before the row is read [B, V, 3]. Gives [B, V, 2]."""
        return self._predict(x, now, edges, None)[0]

    def loss(
        self, x: Tensor, now: Tensor, edges: Tensor, error: Tensor, kind: Tensor, *, noise: torch.Generator
    ) -> Tensor:
        """error: the linear prediction's, standardised. kind: 1 where measured, -1 where censored, 0 if untested."""
        correction, state, divergence = self._predict(x, now, edges, noise)
        shift, log_widen = correction.unbind(dim=-1)
        z = (error - shift) * (-log_widen).exp()
        heavy = (_HEAVY_TAIL + 1) / 2 * torch.log1p(z**2 / (_HEAVY_TAIL - 1.6)) + log_widen
        below = -torch.special.log_ndtr(z.clamp(min=-5))
        misfit = (heavy * (kind > 0) + below * (kind < 0)).sum() / (kind != 0).sum().clamp(min=1)
        coupling = 0.0 if self.encoder is None else graph_loss(state, edges)
        return _SIDE_WEIGHT * coupling + self.balance * (misfit + _SIDE_WEIGHT * divergence)
