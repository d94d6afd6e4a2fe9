"""What every detector does: fit, score, assess, name episodes, and save itself."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import ArrayLike, NDArray

from detection.episodes import Assessment, Episode, find_episodes
from detection.errors import TooLittleHistory
from detection.evidence import Evidence, Targets
from detection.linear import Linear
from detection.mic import check_backend
from detection.network.training import choose_device, limited_threads
from detection.reference import Reference
from detection.scale import Scale
from detection.scoring import Runtime, Scored, Scorer, Training
from detection.series import MIN_ROWS, Bools, Floats, Progress, Series
from detection.settings import Settings
from detection.threshold import Workload

FORMAT_VERSION = 1
_STRETCHES, _STRETCH_ROWS = 12, 2000  # a longer history is sampled, which bounds the time to fit
_JOIN_ROWS = 20
_THRESHOLD_ROWS, _FEWEST_CHECKED = 8000, 15
_HELD_OUT_EVERY, _BLOCK_ROWS = 4, 50
_CHUNK_CELLS, _CHUNK_CONTEXTS = 2**17, 10
_BAND = 1.96


@dataclass(frozen=True)
class _Fitted:
    scorer: Scorer
    workload: Workload


class Detector:
    """`values` are rows by variables in original units, with NaN for "not tested".

    Where `censored` is true, the value is the detection limit of a non-detect, or NaN if none was given. `dates` must
    not decrease. Higher scores are more anomalous.
    """

    name: ClassVar[str]

    def __init__(
        self, scorer: type[Scorer], settings: Settings, seed: int, device: str, mic_backend: str, alerts_per_year: float
    ) -> None:
        check_backend(mic_backend)
        if not 0 < alerts_per_year < np.inf:
            raise ValueError(f"alerts_per_year must be positive, not {alerts_per_year!r}.")
        self.alerts_per_year = float(alerts_per_year)
        self._scorer_type, self._settings = scorer, settings
        self._runtime = Runtime(int(seed), choose_device(device), mic_backend, torch.get_num_threads())
        self._state: _Fitted | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's keywords that define this model, as JSON holds them."""
        chosen = {"seed": self._runtime.seed, "alerts_per_year": self.alerts_per_year, **asdict(self._settings)}
        return dict(json.loads(json.dumps(chosen)))

    @property
    def device(self) -> str:
        """Where the network runs: "cpu" or "cuda"."""
        return self._runtime.device.type

    @property
    def context(self) -> int:
        """The score of row i depends only on rows i - context to i."""
        return self._fitted.scorer.context()

    @property
    def threshold(self) -> float:
        return self.threshold_for(self.alerts_per_year)

    def threshold_for(self, alerts_per_year: float) -> float:
        """The score that ordinary history would pass about so often. Real events come on top."""
        return self._fitted.workload.threshold(alerts_per_year)

    def fit(
        self,
        values: ArrayLike,
        *,
        censored: ArrayLike | None = None,
        dates: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn what is usual from a history that may hold events. `progress(fraction)` may raise to cancel."""
        report = progress or (lambda fraction: None)
        series = Series.of(values, censored, dates)
        if (found := int(series.tested.any(axis=1).sum())) < MIN_ROWS:
            raise TooLittleHistory(MIN_ROWS, found)
        report(0.0)
        sample, usable = _bounded(series)
        held_out = usable & _held_out(usable)
        fitted = usable & ~held_out
        with limited_threads(self._runtime.threads if self._scorer_type.large else 1):
            reference, calm = Reference.fit(sample, fitted)
            report(0.2)
            scorer = self._scorer_type(self._settings, self._runtime, reference)
            history = Training(sample, fitted, held_out, calm)
            scorer.fit(history, lambda fraction: report(0.2 + 0.7 * fraction))
        checked = held_out & history.typical
        if checked.sum() < _FEWEST_CHECKED:
            checked = history.typical
        latest = slice(-_THRESHOLD_ROWS, None)
        scores = np.concatenate([part.scores for part in _chunks(scorer, sample[latest])])
        report(1.0)
        self._state = _Fitted(scorer, Workload.fit(scores, checked[latest], series.rows_per_year, scorer.slope))
        return self

    def score(self, values: ArrayLike, *, censored: ArrayLike | None = None, dates: ArrayLike | None = None) -> Floats:
        """One finite score for each row, from that row and the earlier ones."""
        parts = _chunks(self._fitted.scorer, self._series(values, censored, dates))
        return np.concatenate([np.zeros(0), *(part.scores for part in parts)])

    def assess(
        self, values: ArrayLike, *, censored: ArrayLike | None = None, dates: ArrayLike | None = None
    ) -> Assessment:
        """The scores, with what is usual for each reading and the evidence that explains an episode."""
        series = self._series(values, censored, dates)
        if not len(series):
            raise ValueError("There are no rows to assess.")
        scorer = self._fitted.scorer
        reference, parts = scorer.reference, list(_chunks(scorer, series))
        weighed = [part.evidence for part in parts if part.evidence is not None]
        expected, low, high = (reference.scale.restore(z, series) for z in (0.0, -_BAND, _BAND))
        return Assessment(
            scores=np.concatenate([part.scores for part in parts]),
            expected=expected,
            low=low,
            high=high,
            contributions=np.concatenate([part.contributions for part in parts]),
            series=series,
            evidence=Evidence.join(weighed) if weighed else reference.evidence(reference.scale.standardise(series)),
        )

    def episodes(self, assessment: Assessment, threshold: float | None = None) -> list[Episode]:
        """Each run of scores above the threshold, named and explained."""
        targets = Targets.of(self._fitted.scorer.reference.linear)
        return find_episodes(assessment, targets, self.threshold if threshold is None else threshold)

    def to_bytes(self) -> bytes:
        """A safetensors file with the settings in its header, which `detection.load` reads."""
        scorer = self._fitted.scorer
        groups = {
            "scale": asdict(scorer.reference.scale),
            "linear": asdict(scorer.reference.linear),
            "learned": scorer.learned,
            "network": {name: tensor.cpu().numpy() for name, tensor in scorer.network.state_dict().items()},
        }
        header = {
            "format": FORMAT_VERSION,
            "detector": self.name,
            "settings": self.settings,
            "workload": asdict(self._fitted.workload),
        }
        arrays = {f"{group}/{name}": np.ascontiguousarray(a) for group in groups for name, a in groups[group].items()}
        return safetensors.numpy.save(arrays, metadata={"foodrisk": json.dumps(header)})

    def restore(self, arrays: dict[str, NDArray[Any]], workload: dict[str, float]) -> Self:
        """Take over what `to_bytes` wrote."""

        def group(name: str) -> dict[str, Any]:
            return {key.partition("/")[2]: array for key, array in arrays.items() if key.startswith(f"{name}/")}

        reference = Reference(Scale(**group("scale")), Linear(**group("linear")))
        scorer = self._scorer_type(self._settings, self._runtime, reference)
        scorer.learned = group("learned")
        scorer.network.load_state_dict({name: torch.tensor(array) for name, array in group("network").items()})
        self._state = _Fitted(scorer, Workload(**workload))
        return self

    @property
    def _fitted(self) -> _Fitted:
        if self._state is None:
            raise RuntimeError("Call fit first.")
        return self._state

    def _series(self, values: ArrayLike, censored: ArrayLike | None, dates: ArrayLike | None) -> Series:
        series, trained = Series.of(values, censored, dates), len(self._fitted.scorer.reference.scale.knee)
        if series.variables != trained:
            raise ValueError(f"The model was trained on {trained} variables, and these rows have {series.variables}.")
        return series


def _bounded(series: Series) -> tuple[Series, Bools]:
    """At most a fixed number of rows, in stretches spread evenly up to the last row; and which can be learned from."""
    usable = np.asarray(series.tested.any(axis=1))
    if len(series) <= _STRETCHES * _STRETCH_ROWS:
        return series, usable
    candidates = np.flatnonzero(usable)
    starts = np.linspace(0, len(candidates) - _STRETCH_ROWS, _STRETCHES).astype(int).clip(0)
    picked = np.unique((starts[:, None] + np.arange(_STRETCH_ROWS)).clip(max=len(candidates) - 1))
    joins = np.convolve(np.diff(picked, prepend=0) > 1, np.ones(_JOIN_ROWS))[: len(picked)]
    return series[candidates[picked]], joins == 0


def _held_out(usable: Bools) -> Bools:
    """Every fourth block of rows, so that each season and year has a part in both fitting and checking."""
    block = min(_BLOCK_ROWS, int(usable.sum()) // (4 * _HELD_OUT_EVERY))
    return np.cumsum(usable) // block % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 2


def _chunks(scorer: Scorer, series: Series) -> Iterator[Scored]:
    """Score in pieces, each with its context, so that memory does not grow with the series."""
    size = max(_CHUNK_CELLS // series.variables, _CHUNK_CONTEXTS * scorer.context())
    for first in range(0, len(series), size):
        start = max(first - scorer.context(), 0)
        with limited_threads(scorer.runtime.threads if scorer.large else 1):
            part, new = scorer.score(series[start : first + size]), slice(first - start, None)
        yield Scored(part.scores[new], part.contributions[new], part.evidence and part.evidence[new])
