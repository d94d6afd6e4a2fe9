"""Scoring the part of a monitor's series that has changed, and raising its alerts."""

from collections.abc import Iterator
from datetime import date

from django.db.models import Min

import detection
from foodrisk.actions.alerts import reconcile
from foodrisk.models import Alert, Monitor, Score, TrainedModel
from foodrisk.pipeline.evidence import STEPS_AFTER, STEPS_BEFORE, findings
from foodrisk.pipeline.lease import Lease
from foodrisk.pipeline.stored_models import load_detector
from foodrisk.pipeline.training import expected_failures
from foodrisk.queries.series import day_back, load_series


def score_monitor(lease: Lease) -> None:
    """Only as much history is loaded as the changed days depend on, however long the series is."""
    monitor = Monitor.objects.select_related("active_model").get(jobs=lease.job)
    model = monitor.active_model
    if model is None or monitor.stale_from is None:
        lease.finish()
        return
    with expected_failures():
        threshold = load_detector(model).threshold_for(monitor.alerts_per_year)
        # A changed day can lengthen an episode that ended shortly before it.
        horizon = day_back(monitor, monitor.stale_from, max(detection.EPISODE_GAP + 1, STEPS_AFTER))
        scores, found = _assess(monitor, model, threshold, horizon)

    with lease.writing() as revision:
        # Whoever changed the series or the model meanwhile has queued its scoring, and this result is out of date.
        if Monitor.objects.filter(pk=monitor.pk, revision=monitor.revision).update(
            stale_from=None, threshold=threshold
        ):
            monitor.scores.filter(date__gte=monitor.stale_from).delete()
            Score.objects.bulk_create([score for score in scores if score.date >= monitor.stale_from], batch_size=1000)
            reconcile(_pair_up(list(monitor.alerts.filter(end__gte=horizon)), found), revision)
        lease.finish()


def _assess(monitor: Monitor, model: TrainedModel, threshold: float, horizon: date) -> tuple[list[Score], list[Alert]]:
    """Daily scores, sound from the horizon on, and the alerts that end on or after it."""
    detector = load_detector(model)
    ongoing = monitor.alerts.filter(standing=True, end__gte=horizon).aggregate(start=Min("start"))["start"]
    # The onset lies before the episode's first high score, and the evidence starts earlier still.
    since = day_back(monitor, min(ongoing or horizon, horizon), detector.context + 2 * STEPS_BEFORE)
    series = load_series(monitor, since).only(model.hazards)
    if not len(series):
        return [], []
    assessment = detector.assess(**series.arrays)
    scores = [
        Score(monitor=monitor, model=model, date=day, value=steps.max(), steps=steps.tolist())
        for day, steps in series.by_day(assessment.scores.astype(float))
    ]
    subject = {"dataset_id": monitor.dataset_id, "food": monitor.food, "monitor": monitor, "model": model}
    alerts = [
        Alert(**subject, **findings(series, assessment, episode, threshold))
        for episode in detector.episodes(assessment, threshold)
        if series.day(episode.end) >= horizon
    ]
    return scores, alerts


def _pair_up(stored: list[Alert], found: list[Alert]) -> Iterator[tuple[Alert | None, Alert | None]]:
    """An episode continues the stored alert that overlaps it and shares a hazard, so reviews outlive any model."""
    for episode in found:
        same = [alert for alert in stored if _is_same_event(alert, episode)]
        match = max(same, key=lambda alert: (alert.reviewed, alert.standing, -alert.pk), default=None)
        if match:
            stored.remove(match)
        yield match, episode
    for alert in stored:
        yield alert, None


def _is_same_event(stored: Alert, found: Alert) -> bool:
    onset = max(stored.facts["onset"], found.facts["onset"])
    return date.fromisoformat(onset) <= min(stored.end, found.end) and bool(set(stored.hazards) & set(found.hazards))
