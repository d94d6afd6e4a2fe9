"""MSDG: a multi-scale dynamic graph network that scores by reconstruction."""

from typing import Any

from numpy.typing import NDArray
from torch import nn

from detection.detector import Detector
from detection.network.msdg import DynamicGraphNetwork
from detection.reconstruction import ReconstructionScorer
from detection.series import Floats
from detection.settings import MSDGSettings


class MSDGScorer(ReconstructionScorer):
    settings: MSDGSettings

    def make_network(self, variables: int) -> nn.Module:
        return DynamicGraphNetwork(variables, self.settings)

    def context(self) -> int:
        return self.settings.window + max(self.settings.scales) - 2

    def inputs(self, batch: Floats) -> list[NDArray[Any]]:
        return [batch]


class MSDG(Detector):
    """Further keywords are the fields of `MSDGSettings`. It builds no MIC graphs, so `mic_backend` has no effect."""

    name = "msdg"

    def __init__(
        self,
        seed: int = 0,
        device: str = "auto",
        mic_backend: str = "builtin",
        alerts_per_year: float = 4.0,
        **settings: Any,
    ) -> None:
        super().__init__(MSDGScorer, MSDGSettings().changed(settings), seed, device, mic_backend, alerts_per_year)
