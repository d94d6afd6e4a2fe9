"""Which hazards move together in a monitor's series."""

from datetime import date
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.api.base import Endpoint
from foodrisk.api.fields import Day, Texts, refuse
from foodrisk.api.monitors import MonitorFilter
from foodrisk.domain.hazards import HAZARDS
from foodrisk.models import Monitor
from foodrisk.pipeline import coupling
from foodrisk.queries.coupling import changes_between


class WindowQuery(serializers.Serializer):
    date = Day(required=False, help_text="The window's last day; by default the newest.")
    window = serializers.IntegerField(
        min_value=coupling.MIN_WINDOW, max_value=coupling.MAX_WINDOW, default=coupling.WINDOW, help_text="In samples."
    )


class GraphQuery(WindowQuery):
    compare = serializers.BooleanField(default=False, help_text="Add the usual graph and the changes from it.")


class PairQuery(WindowQuery):
    source = serializers.ChoiceField(list(HAZARDS))  # type: ignore[assignment]
    target = serializers.ChoiceField(list(HAZARDS))


class PairSerializer(serializers.Serializer):
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()


class EdgeSerializer(PairSerializer):
    mic = serializers.FloatField(allow_null=True, help_text="Null where the two were seldom measured together.")
    correlation = serializers.FloatField(allow_null=True, help_text="Negative where they are opposed.")
    samples = serializers.IntegerField()
    significant = serializers.BooleanField()
    neighbour = serializers.BooleanField(help_text="In the model's own neighbour graph.")


class EdgeChangeSerializer(PairSerializer):
    change = serializers.ChoiceField(["new", "lost", "reversed"])


class GraphSerializer(serializers.Serializer):
    start = serializers.DateField(allow_null=True)
    end = serializers.DateField(allow_null=True)
    samples = serializers.IntegerField()
    hazards = Texts()
    edges = EdgeSerializer(many=True)


class CouplingSerializer(GraphSerializer):
    monitor = serializers.IntegerField()
    usual = GraphSerializer(allow_null=True, help_text="With `compare`, the middle of the windows before.")
    changes = EdgeChangeSerializer(many=True)


class PointSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    sample_id = serializers.CharField()
    date = serializers.DateField()
    values = serializers.ListField(child=serializers.FloatField(allow_null=True), help_text="Rounded, for plotting.")
    censored = serializers.ListField(child=serializers.BooleanField())


class DatedEdgeSerializer(EdgeSerializer):
    date = serializers.DateField()


class PairHistorySerializer(PairSerializer):
    monitor = serializers.IntegerField()
    points = PointSerializer(many=True)
    history = DatedEdgeSerializer(many=True)


class OfMonitor(Endpoint):
    queryset = Monitor.objects.all()
    filterset_class = MonitorFilter

    def monitor(self) -> Monitor:
        if monitor := self.filtered().first():
            return monitor
        message = _("No monitor matches. One appears once a dataset has %(needed)s samples of a food.")
        raise NotFound(message % {"needed": Monitor.MIN_SAMPLES})

    def span(self) -> tuple[date, int]:
        return self.asked.get("date", date.max), self.asked["window"]


class Coupling(OfMonitor):
    """The graph of the first monitor that the filters leave, with an edge for every pair, significant or not."""

    serializer_class = CouplingSerializer
    query_class = GraphQuery

    def get(self, request: Request) -> Response:
        monitor = self.monitor()
        usual: dict[str, Any] | None = None
        if self.asked["compare"]:
            graph, usual = coupling.now_and_usually(monitor, *self.span())
        else:
            graph = coupling.graph_on(monitor, *self.span())
        found = changes_between(usual, graph) if usual else {}
        changes = [{"source": source, "target": target, "change": how} for (source, target), how in found.items()]
        return self.answer(graph | {"monitor": monitor.pk, "usual": usual, "changes": changes})


class Pair(OfMonitor):
    """Two hazards' values in the window, and their edge in the windows before it."""

    serializer_class = PairHistorySerializer
    query_class = PairQuery

    def get(self, request: Request) -> Response:
        source, target = self.asked["source"], self.asked["target"]
        if source == target:
            refuse("target", _("Choose two different hazards."))
        monitor = self.monitor()
        found = coupling.pair_history(monitor, source, target, *self.span())
        return self.answer(found | {"monitor": monitor.pk, "source": source, "target": target})
