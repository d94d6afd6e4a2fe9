"""What can be set on each detector, with the presets."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self


@dataclass(frozen=True)
class Settings:
    window: int = 20  # rows that the network reads
    steps: int = 120  # batches of training
    batch: int = 64
    learning_rate: float = 0.01
    examples: int = 2048  # most windows to train on

    def changed(self, changes: dict[str, Any]) -> Self:
        names = [field.name for field in fields(self)]
        if unknown := sorted(set(changes) - set(names)):
            raise ValueError(f"Unknown setting {unknown[0]!r}; the settings are {', '.join(names)}.")
        for name, value in changes.items():
            kind = type(getattr(self, name))
            if not isinstance(value, {float: (int, float), tuple: (tuple, list)}.get(kind, kind)):
                raise ValueError(f"The setting {name} must be of type {kind.__name__}, not {value!r}.")
            if kind is not bool and isinstance(value, int | float) and not value > 0:
                raise ValueError(f"The setting {name} must be positive, not {value!r}.")
        return replace(self, **{name: type(getattr(self, name))(value) for name, value in changes.items()})

    def __post_init__(self) -> None:
        if not 4 <= self.window <= 200:
            raise ValueError(f"The window must be from 4 to 200 rows, not {self.window}.")


@dataclass(frozen=True)
class MSTUADSettings(Settings):
    neighbours: int = 6
    layers: int = 3  # of graph convolution
    features: int = 8  # per variable
    patch: int = 4  # rows per LSTM step
    latent: int = 4
    balance: float = 1.0  # the λ of equation 21
    # Each of these removes or replaces a part, for the ablations.
    coupling: str = "mic"  # or "pearson", or "none" for a graph without edges
    attention: bool = True
    graph_model: bool = True
    kan: bool = True
    network: bool = True  # without it the default preset keeps only its linear prediction

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coupling not in ("mic", "pearson", "none"):
            raise ValueError(f"coupling must be mic, pearson or none, not {self.coupling!r}.")


@dataclass(frozen=True)
class MSDGSettings(Settings):
    window: int = 12
    steps: int = 300
    batch: int = 64
    learning_rate: float = 0.005
    examples: int = 8192
    scales: tuple[int, ...] = (1, 2, 3)
    features: int = 4  # per variable, and the size of queries and keys
    hidden: int = 48  # of each LSTM
    dynamic: bool = True  # false gives the static-graph ablation

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.scales or not all(isinstance(scale, int) and 1 <= scale <= 20 for scale in self.scales):
            raise ValueError(f"scales must be whole numbers from 1 to 20, not {self.scales!r}.")


PRESETS = {
    "default": MSTUADSettings(),
    "paper": MSTUADSettings(features=5, patch=1, latent=100, batch=256, learning_rate=0.002, steps=100, examples=4096),
}
