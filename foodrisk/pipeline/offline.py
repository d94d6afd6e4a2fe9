"""The whole path from a file's readings to alerts, in memory."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import detection
from foodrisk.domain.limits import shipped_limits
from foodrisk.domain.narrative import explain
from foodrisk.exceedances import find_exceedances
from foodrisk.ingest import Batch, judge_readings, settle
from foodrisk.pipeline.detectors import fit
from foodrisk.pipeline.evidence import findings
from foodrisk.series import build_series


class CannotDetect(Exception):
    """The file was read, but no model can be trained on it here."""


def detect(
    batch: Batch,
    *,
    food: str | None,
    train_until: date,
    detector_name: str,
    settings: Mapping[str, Any],
    progress: Callable[[float], None],
) -> dict[str, Any]:
    """Scores and statistical alerts are for one food's series; exceedances are for the whole file."""
    readings = batch.readings.assign(**judge_readings(batch.samples, batch.readings, shipped_limits()))
    readings["state"] = settle(batch.samples, readings)[0]
    samples = batch.samples.rename(columns={"sample_id": "code"})
    market = samples[~samples["notice"]]
    if market.empty:
        raise CannotDetect("The file has no samples to learn from: a notice of failures is not a series.")
    counts = market["food"].value_counts()
    food = food or str(counts.index[0])
    series = build_series(market[market["food"] == food], readings[readings["state"] == "current"])
    history = series.until(train_until)
    try:
        detector, hazards = fit(detector_name, history, settings, progress)
    except detection.TooLittleHistory as error:
        raise CannotDetect(
            f"Too little history: training needs {error.needed} samples of {food} with results, and has {error.found}."
        ) from error
    except detection.Unavailable as error:
        raise CannotDetect(str(error)) from error

    series = series.only(hazards)
    assessment = detector.assess(**series.arrays)
    dated = samples.assign(date=samples["date"].dt.strftime("%Y-%m-%d"))
    alerts = [{"kind": "exceedance", **exceedance.findings} for exceedance in find_exceedances(dated, readings)]
    alerts += [findings(series, assessment, episode, detector.threshold) for episode in detector.episodes(assessment)]
    return {
        "food": food,
        "samples": len(series),
        "other_foods": {name: int(count) for name, count in counts.items() if count and name != food},
        "hazards": hazards,
        "detector": detector_name,
        "trained_until": history.day(-1),
        "threshold": float(detector.threshold),
        "scores": [{"date": day, "score": float(steps.max())} for day, steps in series.by_day(assessment.scores)],
        "alerts": [_printed(alert) for alert in sorted(alerts, key=lambda alert: alert["start"])],
    }


def _printed(alert: dict[str, Any]) -> dict[str, Any]:
    summary, *advice = explain(alert["kind"], alert["facts"])
    shown = {name: alert[name] for name in ("kind", "start", "end", "hazards")}
    return shown | {"summary": summary, "explanation": " ".join(advice), "facts": alert["facts"]}
