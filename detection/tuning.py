"""Search a detector's settings with Optuna, without labels: by how well it finds events planted in the history."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from numpy.typing import ArrayLike

from detection.errors import TooLittleHistory
from detection.evaluation.metrics import average_precision, label_events
from detection.loading import DETECTORS
from detection.planting import plant_events
from detection.series import Progress, Series

MIN_ROWS = 200
_MOST_ROWS = 4000  # the latest ones
_FITTED_SHARE = 0.65
_PLANTINGS = 3
_MARGIN = 0.005  # a smaller gain is luck, and the default stays
_GRAPH: dict[str, list[Any]] = {"window": [12, 20, 32], "neighbours": [2, 4, 6, 8], "balance": [0.1, 1.0, 10.0]}
_SPACES: dict[str, dict[str, list[Any]]] = {
    "default": {**_GRAPH, "features": [4, 8, 12], "latent": [2, 4, 8], "learning_rate": [0.003, 0.01, 0.03]},
    "paper": {**_GRAPH, "latent": [25, 50, 100], "learning_rate": [0.0005, 0.002, 0.008]},
    "msdg": {
        "window": [6, 12, 24],
        "hidden": [8, 16, 48],
        "features": [2, 4, 8],
        "learning_rate": [0.001, 0.005, 0.02],
    },
}


@dataclass(frozen=True)
class Search:
    """Objectives are the average precision on the planted events."""

    settings: dict[str, Any]  # keywords for the detector's constructor
    best: float
    default: float
    trials: list[dict[str, Any]]  # number, settings and objective of each; the first is the default


def search(
    values: ArrayLike,
    *,
    censored: ArrayLike | None = None,
    dates: ArrayLike | None = None,
    detector: str = "mstuad",
    trials: int = 12,
    seed: int = 0,
    progress: Progress | None = None,
    **fixed: Any,
) -> Search:
    """Each trial fits on the earlier rows and scores the later ones. `progress(fraction)` may raise to cancel.

    Further keywords, such as `preset` or `device`, go to the detector's constructor and are not searched.
    """
    if detector not in DETECTORS or trials < 1:
        raise ValueError(f"A search needs at least one trial, and a detector among {', '.join(DETECTORS)}.")
    if detector == "msdg":
        fixed.pop("preset", None)
    series = Series.of(values, censored, dates)
    series = series[np.flatnonzero(series.tested.any(axis=1))[-_MOST_ROWS:]]
    if len(series) < MIN_ROWS:
        raise TooLittleHistory(MIN_ROWS, len(series))
    split = int(_FITTED_SHARE * len(series))
    tests = [_planted(series, split, _PLANTINGS * seed + k) for k in range(_PLANTINGS)]
    label, counted = (np.concatenate([test[k] for test in tests]) for k in (1, 2))
    if not label.any():
        raise ValueError("No variable is measured often enough to plant events in, so settings cannot be compared.")

    defaults = DETECTORS[detector](seed=seed, **fixed).settings
    space = {name: choices for name, choices in _SPACES[defaults.get("preset", detector)].items() if name not in fixed}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=5))
    study.enqueue_trial({name: defaults[name] for name in space})
    history: list[dict[str, Any]] = []
    for number in range(trials):
        trial = study.ask()
        tried = {name: trial.suggest_categorical(name, choices) for name, choices in space.items()}

        def report(fraction: float, done: int = number) -> None:
            if progress:
                progress((done + fraction) / trials)

        model = DETECTORS[detector](seed=seed, **fixed, **tried).fit(**series[:split].keywords, progress=report)
        start = max(split - model.context, 0)
        scores = np.concatenate([model.score(**test[0][start:].keywords)[split - start :] for test in tests])
        objective = average_precision(label[counted], scores[counted])
        study.tell(trial, objective)
        history.append({"number": number, "settings": tried, "objective": objective})
    best = max(history, key=lambda entry: entry["objective"] + _MARGIN * (entry["number"] == 0))
    return Search(defaults | best["settings"], best["objective"], history[0]["objective"], history)


def _planted(series: Series, split: int, seed: int) -> tuple[Series, Any, Any]:
    """The series with events after `split`, and for those rows the label and whether they count."""
    later = series[split:]
    values, censored, spans = plant_events(later.values, censored=later.censored, seed=seed)
    whole = Series(
        np.vstack([series.values[:split], values]), np.vstack([series.censored[:split], censored]), series.days
    )
    return whole, *label_events(spans, len(later))
