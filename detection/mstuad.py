"""MSTUAD: a multi-scale spatial-temporal graph model, in two presets."""

from typing import Any

from numpy.typing import NDArray
from torch import nn

from detection.coupling import window_graphs
from detection.detector import Detector
from detection.network.mstuad import Reconstructor
from detection.prediction import PredictionScorer
from detection.reconstruction import ReconstructionScorer
from detection.series import Floats
from detection.settings import PRESETS, MSTUADSettings


class PaperScorer(ReconstructionScorer):
    settings: MSTUADSettings
    large = True

    def make_network(self, variables: int) -> nn.Module:
        return Reconstructor(variables, self.settings)

    def context(self) -> int:
        return self.settings.window - 1

    def inputs(self, batch: Floats) -> list[NDArray[Any]]:
        return [batch, window_graphs(batch, self.settings, self.runtime.mic_backend, self.runtime.threads)]


class MSTUAD(Detector):
    """`preset="default"` predicts readings and scores the evidence for an event; `"paper"` is the model as published.

    Further keywords are the fields of `MSTUADSettings`.
    """

    name = "mstuad"

    def __init__(
        self,
        preset: str = "default",
        seed: int = 0,
        device: str = "auto",
        mic_backend: str = "builtin",
        alerts_per_year: float = 4.0,
        **settings: Any,
    ) -> None:
        if preset not in PRESETS:
            raise ValueError(f"The preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
        self.preset = preset
        scorer = PaperScorer if preset == "paper" else PredictionScorer
        super().__init__(scorer, PRESETS[preset].changed(settings), seed, device, mic_backend, alerts_per_year)

    @property
    def settings(self) -> dict[str, Any]:
        return {"preset": self.preset, **super().settings}
