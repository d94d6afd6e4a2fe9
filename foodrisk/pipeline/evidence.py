"""An episode of high scores, turned into an alert's findings. Needs no database.

`facts` feed domain.narrative: hazard, partner, direction; the change's estimated onset and end, and the
score's peak; observed, expected, low and
high; highest, limit, ratio and exceeded; reach (three days: estimate, earliest, latest); new_laboratories and
detection_limit_changed.

`evidence` feeds the case study: score, threshold and shares; the lists dates, sample_ids, codes and scores, in
which `first` and `last` bound the episode; for each hazard involved, `traces` of values, censored, expected, low,
high and limits; and the graphs `before` and `during`.
"""

from datetime import timedelta
from typing import Any

import numpy as np

import detection
from foodrisk.pipeline.graphs import graph_of, rounded
from foodrisk.series import Series

STEPS_BEFORE, STEPS_AFTER = 60, 15
GRAPH_STEPS = 20, 120
# Further off than this, a date for reaching the limit would be a guess.
FORECAST_DAYS = 365


def findings(series: Series, scores: "detection.Assessment", episode: "detection.Episode", threshold: float) -> dict:
    involved = list(dict.fromkeys([*episode.variables, *(episode.pair or ())]))
    return {
        "kind": episode.kind,
        "start": series.day(episode.start),
        "end": series.day(episode.end),
        "hazards": [series.hazards[column] for column in involved],
        "severity": rounded(episode.score - threshold),
        "facts": _facts(series, episode),
        "evidence": _evidence(series, scores, episode, involved) | {"threshold": rounded(threshold)},
    }


def _facts(series: Series, episode: "detection.Episode") -> dict[str, Any]:
    lead = episode.variables[0]
    partner = next((column for column in episode.pair or () if column != lead), None)
    before = series[max(episode.onset - STEPS_BEFORE, 0) : episode.onset]
    during = series[episode.onset : episode.last + 1]
    return {
        "hazard": series.hazards[lead],
        "partner": None if partner is None else series.hazards[partner],
        "direction": int(episode.direction),
        "onset": series.day(episode.onset).isoformat(),
        "end": series.day(episode.last).isoformat(),
        "peak": series.day(episode.peak).isoformat(),
        **{name: rounded(getattr(episode, name)) for name in ("observed", "expected", "low", "high")},
        **_against_limit(during, lead, rising=episode.kind in ("drift", "shift") and episode.direction > 0),
        "new_laboratories": _new_laboratories(series, episode),
        "detection_limit_changed": [
            series.hazards[column] for column in episode.variables if _detection_limit_changed(before, during, column)
        ],
    }


def _against_limit(during: Series, column: int, *, rising: bool) -> dict[str, Any]:
    measured = np.where(during.censored[:, column], np.nan, during.values[:, column])
    ratios = measured / during.limits[:, column]
    exceeded = bool(during.failed[:, column].any())
    if np.isnan(ratios).all():
        return {"highest": None, "limit": None, "ratio": None, "exceeded": exceeded, "reach": None}
    step = int(np.nanargmax(ratios))
    limit = during.limits[step, column]
    days = detection.days_to_reach(measured, during.dates, limit) if rising and ratios[step] < 1 else None
    reach = None
    if days and days[2] <= FORECAST_DAYS:
        reach = [(during.day(-1) + timedelta(days=round(count))).isoformat() for count in days]
    highest, limit_text = (np.format_float_positional(number, trim="-") for number in (measured[step], limit))
    return {
        "highest": highest,
        "limit": limit_text,
        "ratio": rounded(ratios[step]),
        "exceeded": exceeded,
        "reach": reach,
    }


def _new_laboratories(series: Series, episode: "detection.Episode") -> list[str]:
    """Those that tested much of the episode and little before it. The change may lead the onset by a few samples."""
    names = series.samples["laboratory"].to_numpy(dtype=object)
    before = names[max(episode.onset - STEPS_BEFORE, 0) : max(episode.onset - 5, 0)]
    during = names[episode.onset : episode.last + 1]
    if not before.any():
        return []
    return sorted(
        name for name in set(during) if name and (during == name).mean() >= 0.5 > 10 * (before == name).mean()
    )


def _detection_limit_changed(before: Series, during: Series, column: int) -> bool:
    old, new = (
        part.values[part.censored[:, column] & ~np.isnan(part.values[:, column]), column] for part in (before, during)
    )
    if not len(new):
        return False
    if len(old):
        return not set(new) <= set(old[: (len(old) + 1) // 2])
    # With no earlier non-detect, a value once measured under today's detection limit shows that it has risen.
    return bool((before.values[:, column] < new.max()).any())


def _evidence(
    series: Series, assessment: "detection.Assessment", episode: "detection.Episode", involved: list[int]
) -> dict[str, Any]:
    steps = slice(max(episode.onset - STEPS_BEFORE, 0), episode.end + 1 + STEPS_AFTER)
    shown = series[steps]
    tables = {"values": series.values, "limits": series.limits}
    tables |= {name: getattr(assessment, name) for name in ("expected", "low", "high")}
    graph_steps = int(np.clip(episode.last + 1 - episode.onset, *GRAPH_STEPS))
    return {
        "score": rounded(episode.score),
        "shares": dict(zip(series.hazards, map(rounded, episode.shares), strict=True)),
        "dates": shown.dates.astype(str).tolist(),
        "sample_ids": shown.samples.index.tolist(),
        "codes": shown.samples["code"].tolist(),
        "scores": [rounded(score) for score in assessment.scores[steps]],
        "first": int(episode.onset - steps.start),
        "last": int(episode.last - steps.start),
        "traces": {
            series.hazards[column]: {name: list(map(rounded, table[steps, column])) for name, table in tables.items()}
            | {"censored": shown.censored[:, column].tolist()}
            for column in involved
        },
        "before": graph_of(series[steps.start : episode.onset]),
        "during": graph_of(series[max(episode.last + 1 - graph_steps, 0) : episode.last + 1]),
    }
