"""From high scores to episodes: what kind of event, since when, and in which variables."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from detection.changes import MEMORY
from detection.evidence import Evidence, Targets, level_parts
from detection.series import LONG_PAUSE, Floats, Series
from detection.threshold import episode_spans

Kind = Literal["spike", "shift", "drift", "coupling_break"]

_EXPLAINED_ROWS = 60  # a long episode is named from its beginning
_MIN_LASTING = 3  # rows; anything shorter is a spike
_MIN_DRIFT = 6
_LEVEL_COST, _FALL_COST, _GROUP_COST, _SPIKE_COST = 2.5, 2.0, 1.5, 3.0  # log prior odds against each explanation
_CLEAR = 4.0  # log odds
_NOTABLE = 3.3  # standard errors by which a further variable must stand out


@dataclass(frozen=True)
class Assessment:
    """The band is what is usual for the time of year, so it never follows an event. It is NaN if never learned."""

    scores: Floats  # [rows]
    expected: Floats  # [rows, variables], in original units
    low: Floats  # [rows, variables]: 95% of usual readings lie between low and high
    high: Floats
    contributions: Floats  # [rows, variables]: ranks the variables within a row
    series: Series
    evidence: Evidence


@dataclass(frozen=True)
class Episode:
    """Positions are rows of the assessment, and variables are its columns."""

    kind: Kind
    onset: int  # the estimated first row of the change
    start: int  # the first row above the threshold
    end: int  # the last one
    last: int  # the estimated last row of the change; scores take a few rows more to fall
    peak: int
    score: float
    variables: tuple[int, ...]  # most responsible first
    shares: tuple[float, ...]  # of the evidence, for every column; they sum to 1
    pair: tuple[int, int] | None  # whose coupling broke
    direction: int  # +1 if the leading variable is higher than expected, else -1
    observed: float  # the leading variable: a spike's reading, the late median of a drift, and otherwise the median
    expected: float
    low: float
    high: float


@dataclass(frozen=True)
class _Explanation:
    support: float  # log odds
    kind: Kind
    target: int
    onset: int
    last: int


def find_episodes(assessment: Assessment, targets: Targets, threshold: float) -> list[Episode]:
    episodes: list[Episode] = []
    for start, end in episode_spans(assessment.scores, threshold):
        earliest = max(start - MEMORY + 1, episodes[-1].end + 1 if episodes else 0)
        if (days := assessment.series.days) is not None:  # nothing is known of a change during a long pause
            earliest += int(np.flatnonzero(np.diff(days[earliest : start + 1]) > LONG_PAUSE).max(initial=-1)) + 1
        episodes.append(_episode(assessment, targets, earliest, start, end))
    return episodes


def _episode(assessment: Assessment, targets: Targets, earliest: int, start: int, end: int) -> Episode:
    evidence = assessment.evidence[earliest : min(end, start + _EXPLAINED_ROWS) + 1]
    best = _explain(evidence, targets, start - earliest)
    weights = _responsibility(evidence[best.onset : best.last + 1], targets, best)
    variables = tuple(int(j) for j in np.argsort(-weights, kind="stable") if weights[j] > 0)
    leader, onset, last = variables[0], earliest + best.onset, earliest + best.last
    rows = slice(last - (last - onset) // 3 if best.kind == "drift" else onset, last + 1)
    expected, low, high = (_median(a[rows, leader]) for a in (assessment.expected, assessment.low, assessment.high))
    readings = assessment.series.values[rows, leader]
    observed = expected if np.isnan(readings).all() else _median(readings)
    peak = start + int(assessment.scores[start : end + 1].argmax())
    return Episode(
        kind=best.kind,
        onset=min(onset, start),
        start=start,
        end=end,
        last=end if end > start + _EXPLAINED_ROWS else last,
        peak=peak,
        score=float(assessment.scores[peak]),
        variables=variables,
        shares=tuple((weights / weights.sum()).tolist()),
        pair=(variables[0], variables[1]) if best.kind == "coupling_break" else None,
        direction=1 if observed >= expected else -1,
        observed=observed,
        expected=expected,
        low=low,
        high=high,
    )


def _median(values: Floats) -> float:
    return 0.0 if np.isnan(values).all() else float(np.nanmedian(values))


def _explain(evidence: Evidence, targets: Targets, start: int) -> _Explanation:
    """The most probable kind, target, onset and last row (from `start` on)."""
    # A high reading makes its partner look low, so the reading that is unusual in itself takes the blame.
    errors = 0.5 * evidence.surprise.astype(np.float64) ** 2
    row = start + int(errors[start:].max(axis=1).argmax())
    culprit = int((errors[row] + 0.5 * evidence.deviation[row] ** 2).argmax())
    spike = _Explanation(float(errors[row].max()) - _SPIKE_COST, "spike", culprit, row, row)
    lasting = _lasting(evidence, targets, start, np.ones(len(errors)))
    if spike.support < _CLEAR:
        return lasting if lasting.support > spike.support else spike
    # One wild reading must not carry a lasting explanation: that has to stand without it.
    without = _lasting(evidence, targets, start, 1.0 * (np.arange(len(errors)) != row))
    if without.support < np.clip(spike.support / 3, _CLEAR, 2.5 * _CLEAR):
        return spike
    return lasting if lasting.target == without.target and lasting.support > spike.support else without


def _lasting(evidence: Evidence, targets: Targets, start: int, counted: Floats) -> _Explanation:
    rows, variables = evidence.surprise.shape
    age = (np.arange(rows) - np.arange(rows)[:, None])[:, :, None]  # [onsets, rows, 1]
    possible = (age >= _MIN_LASTING - 1) & (np.arange(rows) >= start)[:, None]
    level = (evidence.level * counted[:, None, None])[None].transpose(0, 2, 1, 3)
    supports: list[tuple[Kind, Floats]] = []
    shapes: tuple[tuple[Kind, Floats, Floats], ...] = (
        ("shift", 1.0 * (age >= 0), 1.0 * (age >= 1)),
        ("drift", np.maximum(age + 1.0, 0), np.maximum(age, 0.0)),
    )
    for kind, now, before in shapes:
        gain, cost = (np.cumsum(part, axis=1) for part in level_parts(level, now, before))
        support = gain**2 / np.maximum(2 * cost, 1e-9) - _LEVEL_COST - _FALL_COST * (gain < 0)
        support[..., variables:] -= _GROUP_COST
        supports.append((kind, np.where(possible & (age >= (kind == "drift") * _MIN_DRIFT), support, -np.inf)))
    for ratios in evidence.broken.transpose(1, 0, 2):
        support = np.cumsum(ratios * counted[:, None] * (age >= 0), axis=1)
        supports.append(("coupling_break", np.where(possible & (targets.partner >= 0), support, -np.inf)))
    kind, support = max(supports, key=lambda pair: pair[1].max())
    onset, last, target = np.unravel_index(support.argmax(), support.shape)
    return _Explanation(float(support.max()), kind, int(target), int(onset), int(last))


def _responsibility(evidence: Evidence, targets: Targets, best: _Explanation) -> Floats:
    """A weight for each variable over the rows of the event; zero for those that do not matter."""
    rows, variables = evidence.surprise.shape
    leader = int(targets.owner[best.target])
    # Successive readings resemble each other, so about three of them count as one.
    standing = np.abs(evidence.deviation.astype(np.float64).mean(axis=0)) * np.sqrt((rows + 2) / 3)
    weights = np.where(standing > _NOTABLE, standing**2, 0.0)
    if best.kind == "coupling_break":
        pair = [leader, int(targets.partner[leader])]
        weights[:] = 0
        weights[pair] = np.sort((evidence.surprise[:, pair] ** 2).sum(axis=0))[::-1] + np.array([2e-6, 1e-6])
    elif best.target >= variables:
        members = targets.directions[:, best.target] != 0
        weights[members] = standing[members] ** 2 + 1e-6
    else:
        weights[leader] = max(standing[leader] ** 2, 2 * best.support, 1.01 * weights.max(), 1e-6)
    return weights
