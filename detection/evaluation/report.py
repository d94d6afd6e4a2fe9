"""The figures of one outcome, and tables of their means."""

from typing import Any

import numpy as np
import pandas as pd

from detection.evaluation import metrics
from detection.evaluation.cases import Case
from detection.evaluation.methods import Outcome
from detection.threshold import episode_spans, runs

_LONGEST_BUFFER = 100
TABLES = {
    "Ranking, without point adjustment": {
        "f1": "Plain F1",
        "average_precision": "Average precision",
        "roc_auc": "ROC AUC",
        "vus_pr": "VUS-PR",
        "event_days": "Event days at 2%",
        "hit_rate": "Culprit hit rate",
    },
    "Alerts at the threshold chosen without labels": {
        "caught": "Events caught",
        "caught_legal": "Within-limit events caught",
        "named": "Right hazard",
        "kind": "Right kind",
        "delay": "Delay, rows",
        "false_alerts": "False alerts a year",
        "false_days": "Normal days in alert a year",
    },
    "The MSTUAD paper's protocol; compare each figure with the random row": {
        "adjusted_precision": "Adjusted precision",
        "adjusted_recall": "Adjusted recall",
        "adjusted_f1": "Adjusted F1",
        "adjusted_auc": "Its AUC",
        "plain_f1": "F1 without adjustment",
        "event_f1": "F1 by events",
        "best_adjusted_f1": "Adjusted F1 at the best threshold",
    },
}


def measure(case: Case, outcome: Outcome) -> dict[str, float]:
    """NaN stands for a figure that this case or method cannot give."""
    label, scores = case.label[case.counted], outcome.scores[case.counted]
    events = runs(case.label, gap=0)
    buffer = int(min(np.median([last - first + 1 for first, last in events] or [0]), _LONGEST_BUFFER))
    figures = {
        "f1": metrics.best_f1(label, scores),
        "average_precision": metrics.average_precision(label, scores),
        "roc_auc": metrics.roc_auc(label, scores),
        "vus_pr": metrics.vus_pr(case.label, outcome.scores, buffer),
        "event_days": metrics.event_days(label, scores),
        "best_adjusted_f1": metrics.best_f1(label, metrics.point_adjusted(label, scores)),
    }
    if case.causes is not None and outcome.contributions is not None:
        figures["hit_rate"] = metrics.hit_rate(case.causes, outcome.contributions)
    for credit in ("adjusted", "plain", "event"):
        figures |= {f"{credit}_{name}": value for name, value in metrics.paper_protocol(label, scores, credit).items()}
    return figures | _alerts(case, outcome, events)


def _mean(values: list[Any]) -> float:
    return float(np.mean(values)) if values else np.nan


def _alerts(case: Case, outcome: Outcome, events: list[tuple[int, int]]) -> dict[str, float]:
    high, spans = outcome.scores > outcome.threshold, episode_spans(outcome.scores, outcome.threshold)
    caught = [(first, last) for first, last in events if high[first : last + 1].any()]
    normal, in_alert = case.counted & ~case.label, np.zeros(len(high), dtype=bool)
    for start, end in spans:
        in_alert[start : end + 1] = True
    years = max(normal.sum(), 1) / case.series[case.split :].rows_per_year
    figures = {
        "caught": _mean([event in caught for event in events]),
        "delay": _mean([high[first : last + 1].argmax() for first, last in caught]),
        "false_alerts": sum(normal[start] and not case.label[start : end + 1].any() for start, end in spans) / years,
        "false_days": 365.25 * _mean(in_alert[normal].tolist()),
    }
    if case.kinds is not None:
        legal = [event for event in events if case.kinds[event[0]] != "spike"]
        figures["caught_legal"] = _mean([event in caught for event in legal])
        if outcome.episodes is not None and case.causes is not None:
            strongest = {
                first: max((e for e in outcome.episodes if e.start <= last and e.end >= first), key=lambda e: e.score)
                for first, last in caught
            }
            named = [case.causes[first, strongest[first].variables[:2]].any() for first, _ in set(legal) & set(caught)]
            figures["named"] = _mean(named)
            figures["kind"] = _mean([episode.kind == case.kinds[first] for first, episode in strongest.items()])
    return {name: float(value) for name, value in figures.items()}


def tables(records: list[dict[str, Any]]) -> str:
    """Markdown. A cell is the mean over the cases and seeds, ± the standard deviation between the seeds' means."""
    by_seed = pd.DataFrame(records).drop(columns="case").groupby(["method", "seed"], sort=False).mean()
    grouped = by_seed.groupby("method", sort=False)
    means, spreads = grouped.mean(), grouped.std()
    lines = []
    for title, columns in TABLES.items():
        shown = [name for name in columns if name in means and means[name].notna().any()]
        if shown:
            lines += [
                f"### {title}",
                "",
                _row("Method", *(columns[name] for name in shown)),
                _row(*["---"] * (len(shown) + 1)),
            ]
            lines += [_row(str(m), *(_cell(means[name][m], spreads[name][m]) for name in shown)) for m in means.index]
            lines.append("")
    return "\n".join(lines)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(mean: float, spread: float) -> str:
    digits = 3 if mean <= 1 else 1
    return "" if np.isnan(mean) else f"{mean:.{digits}f}" + ("" if np.isnan(spread) else f" ± {spread:.{digits}f}")
