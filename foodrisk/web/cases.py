"""One alert as a case study, which prints as a dossier."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from foodrisk.actions.casework import review_alerts
from foodrisk.charts.cases import episode_chart, exceedance_chart, pair_points, shares_chart
from foodrisk.charts.names import stage_name
from foodrisk.charts.network import network_chart, scatter_chart
from foodrisk.domain.narrative import explain
from foodrisk.models import Alert, Reading, Sample
from foodrisk.queries import casework
from foodrisk.queries.coupling import Pair, changes_between
from foodrisk.queries.samples import readings_of
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request, attempt, writers_post
from foodrisk.web.lists import sample_address
from foodrisk.web.reviews import AlertForm

SAMPLES_SHOWN = 30


@writers_post
def alert_page(request: Request, pk: int) -> HttpResponse:
    alerts = Alert.objects.select_related("dataset", "assignee", "sample", "monitor__dataset", "model")
    alert = get_object_or_404(alerts, pk=pk)
    form, status = AlertForm(alert=alert), 200
    if request.method == "POST":
        form, status = AlertForm(request.POST, alert=alert), 400
        if form.is_valid():
            with attempt(request):
                if review_alerts(actor=request.user, seen={pk: form.cleaned_data["version"]}, **form.review()):
                    messages.success(request, _("Saved."))
                return redirect("alert", pk)
            # Refused: show the alert as it now is, and keep what was typed.
            alert, comment = get_object_or_404(alerts, pk=pk), form.cleaned_data["comment"]
            if alert.version != form.cleaned_data["version"]:
                form, status = AlertForm(alert=alert), 409
                form.initial["comment"] = comment
    context = {
        "alert": alert,
        "form": form,
        "simulated": alert.dataset.simulated,
        "story": explain(alert.kind, alert.facts, _),
        "history": alert.history.select_related("user", "key"),
        "now": timezone.now(),
    }
    if alert.sample:
        return render(request, "alerts/exceedance.html", context | _exceedance(alert, alert.sample), status=status)
    return render(request, "alerts/episode.html", context | _episode(alert), status=status)


def _exceedance(alert: Alert, sample: Sample) -> dict[str, Any]:
    readings = readings_of(sample)
    peers = casework.peers_of(sample)
    return {
        "sample": sample,
        "readings": [reading for reading in readings if reading.hazard in alert.hazards],
        "peers": exceedance_chart(peers, sample.pk, alert.hazards, sample_address),
        "other_failures": casework.other_failures(sample, alert.dataset),
        "sources": casework.sources_of(Reading.objects.filter(sample=sample, hazard__in=alert.hazards)),
    }


def _episode(alert: Alert) -> dict[str, Any]:
    evidence, samples = alert.evidence, casework.episode_samples(alert)
    before, during, pair = evidence["before"], evidence["during"], (alert.facts["hazard"], alert.facts["partner"])

    def coupling(graph: dict[str, Any], title: str, changes: dict[Pair, str] | None = None) -> Any:
        def pair_address(pair: Pair) -> str:
            return address("coupling", monitor=alert.monitor_id, date=graph["end"], pair="-".join(pair)) + "#pair"

        return network_chart(graph, title, pair_address, changes=changes)

    scope = {"dataset": alert.dataset.slug, "date_from": alert.facts["onset"], "date_to": alert.facts["end"]}
    scope |= alert.monitor.scope if alert.monitor else {}
    groups = ((_("Producer"), "producer", str), (_("Region"), "region", str), (_("Stage"), "stage", stage_name))
    return {
        "traces": episode_chart(evidence, alert.hazards, sample_address),
        "scatter": pair[1] and scatter_chart(pair, pair_points(evidence, pair), sample_address),
        "shares": shares_chart(evidence["shares"]),
        "before": coupling(before, _("Coupling before the episode")),
        "during": coupling(during, _("Coupling during the episode"), changes_between(before, during)),
        "samples": samples[:SAMPLES_SHOWN],
        "sample_count": len(samples),
        "scope": scope,
        "origins": [
            (title, [(label(name), count, address("samples", scope, {field: name})) for name, count in found])
            for title, field, label in groups
            if (found := casework.commonest(samples, field))
        ],
        "sources": casework.sources_of(Reading.objects.standing().filter(sample__in=samples, hazard__in=alert.hazards)),
    }
