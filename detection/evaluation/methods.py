"""Running a method on a case. A method is named as `name` or `name:setting=value,setting=value`."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from detection.baselines import BASELINES, Standardiser, smoothed
from detection.episodes import Episode
from detection.evaluation.cases import Case
from detection.msdg import MSDG
from detection.mstuad import MSTUAD
from detection.series import Floats
from detection.threshold import Workload

MODELS: dict[str, Any] = {"mstuad": MSTUAD, "paper": partial(MSTUAD, "paper"), "msdg": MSDG}
RIVALS = {"tranad": "TranAD", "omnianomaly": "OmniAnomaly"}
SEEDED = {*MODELS, *RIVALS, "random", "isolation-forest"}
_SMOOTHINGS = (1, 7, 10, 30)


@dataclass(frozen=True)
class Outcome:
    """What a method said about the test rows."""

    scores: Floats
    threshold: float  # chosen without labels
    contributions: Floats | None = None
    episodes: list[Episode] | None = None


@dataclass(frozen=True)
class Options:
    device: str = "auto"
    alerts_per_year: float = 4.0
    rival_python: Path | None = None


def parse(method: str) -> tuple[str, dict[str, Any]]:
    """Values are JSON, such as `20`, `false` or `[1,3]`, or plain words."""
    name, _, text = method.partition(":")
    if name not in (known := [*MODELS, *BASELINES, *RIVALS]):
        raise ValueError(f"Unknown method {name!r}; choose from baselines, {', '.join(known)}.")
    settings = {}
    for pair in re.split(r",(?=\w+=)", text) if text else []:
        key, _, value = pair.partition("=")
        try:
            settings[key] = json.loads(value)
        except json.JSONDecodeError:
            settings[key] = value
    if settings and name in BASELINES:
        raise ValueError(f"The baseline {name} has no settings.")
    return name, settings


def run(method: str, case: Case, seed: int, options: Options) -> dict[str, Outcome]:
    """The outcomes by the name of their row: one for a model, and raw and smoothed ones for the others."""
    name, settings = parse(method)
    if name in MODELS:
        return {method: _model(name, settings, case, seed, options)}
    history = case.series[: case.split]
    z = Standardiser(history)(case.series)
    if name in RIVALS:
        scores, parts = _rival(name, settings, z, case.split, seed, options), None
    else:
        baseline = BASELINES[name](seed=seed)
        baseline.learn(z[: case.split])
        scores, parts = baseline.read(z)
    outcomes = {}
    for rows in (1,) if name == "random" else _SMOOTHINGS:
        smooth = smoothed(scores, rows)
        workload = Workload.fit(smooth[: case.split], np.ones(case.split, dtype=bool), history.rows_per_year, None)
        outcomes[method if rows == 1 else f"{method}, mean of {rows}"] = Outcome(
            smooth[case.split :],
            workload.threshold(options.alerts_per_year),
            None if parts is None or case.causes is None else smoothed(parts, rows)[case.split :],
        )
    return outcomes


def _model(name: str, settings: dict[str, Any], case: Case, seed: int, options: Options) -> Outcome:
    detector = MODELS[name](seed=seed, device=options.device, alerts_per_year=options.alerts_per_year, **settings)
    detector.fit(**case.series[: case.split].keywords)
    lead = min(detector.context, case.split)
    rows = case.series[case.split - lead :].keywords
    if case.causes is None:
        return Outcome(detector.score(**rows)[lead:], detector.threshold)
    assessment = detector.assess(**rows)
    episodes = None
    if case.kinds is not None:
        episodes = [replace(e, start=e.start - lead, end=e.end - lead) for e in detector.episodes(assessment)]
    return Outcome(assessment.scores[lead:], detector.threshold, assessment.contributions[lead:], episodes)


def _rival(name: str, settings: dict[str, Any], z: Floats, split: int, seed: int, options: Options) -> Floats:
    """TSB-AD needs an older NumPy than ours, so it runs under another interpreter."""
    if options.rival_python is None:
        raise ValueError(f"{name} needs --rival-python: the interpreter of an environment that has TSB-AD.")
    with tempfile.TemporaryDirectory() as folder:
        data, scores = Path(folder, "data.npz"), Path(folder, "scores.npy")
        np.savez(data, train=z[:split], test=z[split:])
        script = Path(__file__).with_name("rival.py")
        command = [options.rival_python, "-I", script, RIVALS[name], seed, json.dumps(settings), data, scores]
        done = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False)
        if done.returncode:
            raise ValueError(f"{RIVALS[name]} failed: {done.stderr.strip().rpartition(chr(10))[2]}")
        return np.nan_to_num(np.load(scores).astype(np.float64))
