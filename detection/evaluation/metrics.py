"""Measures of scores against labels. Those that need both kinds of row give NaN without them."""

from collections.abc import Iterable

import numpy as np
from scipy.stats import rankdata

from detection.series import Bools, Floats, Ints
from detection.threshold import runs

AFTERMATH = 20  # rows after a planted event that count neither way, since windows still hold it
_VALIDATION_SHARE = 0.35
_VUS_THRESHOLDS = 250


def label_events(spans: Iterable[tuple[int, int]], rows: int) -> tuple[Bools, Bools]:
    """For planted events: which rows are in one, and which rows count."""
    label, counted = np.zeros(rows, dtype=bool), np.ones(rows, dtype=bool)
    for first, last in spans:
        label[first : last + 1], counted[last + 1 : last + 1 + AFTERMATH] = True, False
    return label, counted | label


def _counts(label: Bools, scores: Floats) -> tuple[Ints, Ints]:
    """True positives and flagged rows at each distinct threshold, from the highest down."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    return np.cumsum(label[order])[ends], ends + 1


def best_f1(label: Bools, scores: Floats) -> float:
    """Plain F1 at the best threshold."""
    hits, flagged = _counts(label, scores)
    return float((2 * hits / (flagged + label.sum())).max()) if label.any() else np.nan


def average_precision(label: Bools, scores: Floats) -> float:
    hits, flagged = _counts(label, scores)
    return float(np.diff(hits, prepend=0) @ (hits / flagged) / label.sum()) if label.any() else np.nan


def roc_auc(label: Bools, scores: Floats) -> float:
    if label.all() or not label.any():
        return np.nan
    return float((rankdata(scores)[label].mean() - (label.sum() + 1) / 2) / (~label).sum())


def event_days(label: Bools, scores: Floats, false_positives: float = 0.02) -> float:
    """The share of event rows above the threshold that flags that share of the normal ones."""
    if label.all() or not label.any():
        return np.nan
    return float(np.mean(scores[label] > np.quantile(scores[~label], 1 - false_positives)))


def vus_pr(label: Bools, scores: Floats, buffer: int) -> float:
    """Volume under the range-based precision-recall surface (Paparrizos et al. 2022), for buffers up to `buffer`."""
    events = np.array(runs(label, gap=0))
    if not events.size:
        return np.nan
    thresholds = np.sort(scores)[::-1][np.linspace(0, len(scores) - 1, _VUS_THRESHOLDS).astype(int)]
    entry = np.searchsorted(-thresholds, -scores)  # the first threshold that flags each row

    def flagged(entries: Ints, weights: Floats | None = None) -> Floats:
        return np.cumsum(np.bincount(entries, weights, _VUS_THRESHOLDS), dtype=np.float64)

    everything, inside, areas = flagged(entry), flagged(entry[label]), []
    for width in range(buffer + 1):
        steps = np.arange(1, width // 2 + 1)
        near = np.concatenate([events[:, :1] - steps, events[:, 1:] + steps]).ravel()
        credit = np.tile(np.sqrt(1 - steps / max(width, 1)), 2 * len(events))
        valid = (near >= 0) & (near < len(label))
        rows, which = np.unique(near[valid], return_inverse=True)
        partly = flagged(entry[rows], np.minimum(np.bincount(which, credit[valid]), 1) * ~label[rows])
        merged = np.split(events, np.flatnonzero(events[1:, 0] - events[:-1, 1] > 2 * len(steps)) + 1)
        touched = [entry[max(group[0, 0] - len(steps), 0) : group[-1, 1] + len(steps) + 1].min() for group in merged]
        recall = (
            np.minimum((inside + partly) / (label.sum() + partly / 2), 1) * flagged(np.array(touched)) / len(merged)
        )
        areas.append(np.diff(recall, prepend=0) @ ((inside + partly) / everything))
    return float(np.mean(areas))


def hit_rate(causes: Bools, contributions: Floats) -> float:
    """HitRate@100%: in each row with k culprits, the share of them among the k largest contributions."""
    rows = causes.any(axis=1)
    if not rows.any():
        return np.nan
    culprits, rank = causes[rows], np.argsort(np.argsort(-contributions[rows], axis=1, kind="stable"), axis=1)
    count = culprits.sum(axis=1)
    return float(np.mean((culprits & (rank < count[:, None])).sum(axis=1) / count))


def point_adjusted(label: Bools, scores: Floats) -> Floats:
    """Give each row of an event the event's highest score, so that one hit earns it all."""
    adjusted = scores.copy()
    for first, last in runs(label, gap=0):
        adjusted[first : last + 1] = scores[first : last + 1].max()
    return adjusted


def paper_protocol(label: Bools, scores: Floats, credit: str = "adjusted") -> dict[str, float]:
    """The MSTUAD paper's test: the best of 700 thresholds on the first 35% of the rows, applied to the rest.

    `credit` is "adjusted" for point adjustment, "plain" for none, or "event" to count events and false runs once each.
    The paper's AUC is the balanced accuracy of those decisions.
    """
    split = int(_VALIDATION_SHARE * len(label))
    if not (label[:split].any() and label[split:].any()):
        return dict.fromkeys(("precision", "recall", "f1", "auc"), np.nan)
    candidates = np.percentile(scores[:split], 93 + 0.01 * np.arange(700))
    chosen = candidates[[_decide(label[:split], scores[:split], candidates, credit)["f1"].argmax()]]
    return {name: float(value[0]) for name, value in _decide(label[split:], scores[split:], chosen, credit).items()}


def _decide(label: Bools, scores: Floats, thresholds: Floats, credit: str) -> dict[str, Floats]:
    def above(values: Floats) -> Ints:
        return len(values) - np.searchsorted(np.sort(values), thresholds, "right")

    normal = np.where(label, -np.inf, scores)
    false = above(normal)
    specificity = 1 - false / max((~label).sum(), 1)
    if credit == "event":
        positives = np.array([scores[first : last + 1].max() for first, last in runs(label, gap=0)])
        false = false - above(np.minimum(normal[1:], normal[:-1]))  # rows less neighbouring pairs are runs
    else:
        positives = (point_adjusted(label, scores) if credit == "adjusted" else scores)[label]
    hits = above(positives)
    return {
        "precision": hits / np.maximum(hits + false, 1),
        "recall": hits / len(positives),
        "f1": 2 * hits / (hits + false + len(positives)),
        "auc": (hits / len(positives) + specificity) / 2,
    }
