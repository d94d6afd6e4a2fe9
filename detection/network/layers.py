"""The layers of MSTUAD. Equation numbers are the paper's. B: batch, T: steps, V: variables, D: features."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class MultiScaleAttention(nn.Module):
    """Equation 3, with the kernels of SegNeXt: 5, then strips of 7, 11 and 21 beside the identity."""

    def __init__(self, variables: int) -> None:
        super().__init__()
        self.local = nn.Conv1d(variables, variables, 5, padding=2, groups=variables)
        self.strips = nn.ModuleList(
            nn.Conv1d(variables, variables, size, padding=size // 2, groups=variables) for size in (7, 11, 21)
        )
        self.mix = nn.Linear(variables, variables)
        nn.init.ones_(self.mix.bias)  # starts by letting everything through

    def forward(self, x: Tensor) -> Tensor:  # [B, T, V] -> [B, T, V]
        # The convolutions are affine and a window is short, so their answers to T impulses and to silence give each
        # variable one T x T matrix, which is much faster than depthwise convolutions over the batch.
        steps, variables = x.shape[1:]
        probes = torch.eye(steps + 1, steps, device=x.device, dtype=x.dtype)[:, None].expand(-1, variables, -1)
        local = self.local(probes)
        answers = local + sum(strip(local) for strip in self.strips)  # [T + 1, V, T]
        scales = torch.einsum("bsv,svt->btv", x, answers[:-1] - answers[-1]) + answers[-1].T
        return x * self.mix(scales)


def normalise_graph(edges: Tensor) -> Tensor:  # [B, V, V]
    """The symmetric normalisation of equation 4, with self-loops."""
    looped = edges + torch.eye(edges.shape[-1], device=edges.device, dtype=edges.dtype)
    scale = looped.sum(dim=-1).rsqrt()
    return scale[..., :, None] * looped * scale[..., None, :]


class GraphLSTM(nn.Module):
    """Equations 4 to 15. The four gates (forget, input, output, candidate) lie side by side and move as one tensor."""

    def __init__(self, inputs: int, features: int, layers: int = 3) -> None:
        super().__init__()
        self.features = features
        self.from_input = nn.Linear(inputs, 4 * features)
        self.from_hidden = nn.Linear(features, 4 * features, bias=False)
        bound = 1 / math.sqrt(features)
        self.convolutions = nn.Parameter(torch.empty(layers, 4, features, features).uniform_(-bound, bound))

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:  # [B, T, V, inputs], [B, V, V] -> [B, T, V, D]
        weights = [torch.block_diag(*layer) for layer in self.convolutions]
        states: list[Tensor] = []
        for gates in self.from_input(x.transpose(0, 1)).unbind():
            if states:
                gates = gates + self.from_hidden(states[-1])
            mixed = gates
            for depth, weight in enumerate(weights):
                mixed = torch.bmm(graph, mixed.relu() if depth else mixed) @ weight  # (4)
            # The graph convolution comes before the activation, so for the exponential gates it gives their log.
            stacked = (mixed + gates).unflatten(-1, (4, -1)).movedim(-2, 0).contiguous()  # (5)
            log_forget, log_input, output, candidate = stacked.unbind()
            if not states:
                stabiliser, cell, normaliser = log_input, candidate.tanh(), torch.ones_like(candidate)
            else:
                carried = log_forget + stabiliser
                stabiliser = torch.maximum(carried, log_input).detach()  # (13); it cancels in (11)
                admit, keep = (log_input - stabiliser).exp(), (carried - stabiliser).exp()  # (14), (15)
                cell = keep * cell + admit * candidate.tanh()  # (9)
                normaliser = keep * normaliser + admit  # (10)
            states.append(output.sigmoid() * cell / normaliser)  # (8), (11), (12)
        return torch.stack(states, dim=1)


class KANLayer(nn.Module):
    """Equations 16 and 17: each edge is a SiLU plus a learned cubic B-spline on a uniform grid."""

    knots: Tensor

    def __init__(self, inputs: int, outputs: int, intervals: int = 5, reach: float = 2.0) -> None:
        super().__init__()
        self.step = 2 * reach / intervals
        self.register_buffer("knots", torch.arange(-1.0, intervals + 2) - reach / self.step, persistent=False)
        self.base = nn.Linear(inputs, outputs)
        self.spline = nn.Linear(inputs * (intervals + 3), outputs, bias=False)

    def basis(self, x: Tensor) -> Tensor:  # [..., inputs] -> [..., inputs, intervals + 3]
        # On a uniform grid the Cox-de Boor recursion has this closed form.
        distance = ((x / self.step)[..., None] - self.knots).abs()
        return ((2 - distance).relu() ** 3 - 4 * (1 - distance).relu() ** 3) / 6

    def forward(self, x: Tensor) -> Tensor:
        return self.base(functional.silu(x)) + self.spline(self.basis(x).flatten(-2))


class VAE(nn.Module):
    """A variational autoencoder whose two halves are KAN layers or, for the ablation, perceptrons."""

    def __init__(self, inputs: int, latent: int, outputs: int, kan: bool, reach: float = 2.0) -> None:
        super().__init__()

        def half(before: int, after: int) -> nn.Module:
            if kan:
                return KANLayer(before, after, reach=reach)
            return nn.Sequential(nn.Linear(before, 2 * latent), nn.SiLU(), nn.Linear(2 * latent, after))

        self.encoder, self.decoder = half(inputs, 2 * latent), half(latent, outputs)

    def forward(self, x: Tensor, noise: torch.Generator | None) -> tuple[Tensor, Tensor]:
        """The decoding and the divergence of equation 20 per latent dimension. Without noise it decodes the mean."""
        mean, log_variance = self.encoder(x).chunk(2, dim=-1)
        log_variance = log_variance.clamp(-12, 6)
        code = mean
        if noise is not None:
            code = mean + (0.5 * log_variance).exp() * torch.randn(mean.shape, generator=noise, device=mean.device)
        return self.decoder(code), 0.5 * (mean**2 + log_variance.exp() - 1 - log_variance).mean()


def graph_loss(nodes: Tensor, edges: Tensor) -> Tensor:  # [B, V, D], [B, V, V]
    """Equation 18, as means: neighbours should have similar embeddings, and all other pairs dissimilar ones."""
    similarity = nodes @ nodes.transpose(1, 2)
    strangers = 1 - edges - torch.eye(edges.shape[-1], device=edges.device)
    attract = (functional.softplus(-similarity) * edges).sum() / edges.sum().clamp(min=1)
    return attract + (functional.softplus(similarity) * strangers).sum() / strangers.sum().clamp(min=1)
