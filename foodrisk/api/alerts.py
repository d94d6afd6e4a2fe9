"""Alerts, and the casework on them."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.actions.casework import MOST_AT_ONCE, review_alerts
from foodrisk.api import examples
from foodrisk.api.base import Detail, Endpoint, Listing, ListQuery, sorted_by
from foodrisk.api.fields import Day, Id, Strict, Texts, refuse
from foodrisk.api.history import HistorySerializer, oldest_first
from foodrisk.domain.narrative import explain
from foodrisk.models import Alert, Reading
from foodrisk.queries.casework import assignable_users, episode_samples, sources_of
from foodrisk.queries.filters import AlertFilter

LONGEST_COMMENT = 5000


class AlertSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")
    legal = serializers.BooleanField(source="is_legal", help_text="Otherwise a warning, which proves no violation.")
    hazards = Texts(help_text="Most responsible first.")
    summary = serializers.CharField()
    sample_id = serializers.CharField(source="facts.sample", default=None, allow_null=True)
    assignee = serializers.CharField(source="assignee.username", default=None, allow_null=True)

    class Meta:
        model = Alert
        fields = [
            *("id", "dataset", "simulated", "kind", "legal", "food", "start", "end", "hazards", "summary", "severity"),
            *("sample", "sample_id", "monitor", "model", "standing", "backfilled"),
            *("status", "resolution", "assignee", "due", "version", "created_at"),
        ]


class CitedFileSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The upload.")
    name = serializers.CharField()
    sha256 = serializers.CharField()
    sheet = serializers.CharField()
    rows = serializers.CharField()


class SourcesSerializer(serializers.Serializer):
    files = CitedFileSerializer(many=True)
    standards = Texts()


class AlertDetailSerializer(AlertSerializer):
    explanation = serializers.SerializerMethodField(help_text="What changed, how near the limit, and what to do.")
    facts = serializers.DictField(help_text="The figures that the sentences are made of.")
    evidence = serializers.DictField(help_text="A warning's scores, traces, shares and graphs before and during.")
    sources = serializers.SerializerMethodField()
    history = serializers.SerializerMethodField()

    class Meta(AlertSerializer.Meta):
        fields = [*AlertSerializer.Meta.fields, "explanation", "facts", "evidence", "sources", "history"]

    def get_explanation(self, alert: Alert) -> list[str]:
        return explain(alert.kind, alert.facts, _)

    @extend_schema_field(SourcesSerializer)
    def get_sources(self, alert: Alert) -> Any:
        readings = Reading.objects.filter(hazard__in=alert.hazards)
        if alert.sample_id:
            return sources_of(readings.filter(sample_id=alert.sample_id))
        return sources_of(readings.standing().filter(sample__in=episode_samples(alert)))

    @extend_schema_field(HistorySerializer(many=True))
    def get_history(self, alert: Alert) -> Any:
        return HistorySerializer(oldest_first(alert.history.all()), many=True).data


class Steps(Strict):
    status = serializers.ChoiceField(["acknowledged", "closed", "open"], required=False, help_text="`open` reopens.")
    resolution = serializers.ChoiceField(Alert.Resolution.values, required=False, help_text="Needed to close.")
    assignee = serializers.CharField(required=False, allow_null=True, help_text="A username; null clears it.")
    due = Day(required=False, allow_null=True)
    comment = serializers.CharField(required=False, max_length=LONGEST_COMMENT)

    def validate_assignee(self, username: str | None) -> Any:
        user = username and assignable_users().filter(username=username).first()
        if username and not user:
            raise serializers.ValidationError(
                _("An alert can be assigned only to an active inspector or administrator.")
            )
        return user

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "resolution" in attrs and attrs.get("status") != Alert.Status.CLOSED:
            refuse("resolution", _("A resolution goes only with the status closed."))
        if not attrs.keys() & Steps._declared_fields.keys():
            raise serializers.ValidationError(_("Give a status, an assignee, a due date or a comment."))
        return attrs


class ReviewSerializer(Steps):
    version = Id(help_text="The alert's `version` as you last read it.")


class SeenAlertSerializer(Strict):
    id = Id()
    version = Id()


class BulkReviewSerializer(Steps):
    alerts = serializers.ListField(child=SeenAlertSerializer(), min_length=1, max_length=MOST_AT_ONCE)


class ReviewedSerializer(serializers.Serializer):
    changed = serializers.IntegerField()
    alerts = SeenAlertSerializer(many=True, help_text="Their versions now.")


class AlertQuery(ListQuery):
    sort = sorted_by("id", "end")


@extend_schema_view(get=extend_schema(examples=[examples.ALERT]))
class Alerts(Listing):
    """Exceedances and statistical warnings that overlap the dates. Lapsed ones only if `status` asks for them."""

    queryset = Alert.objects.defer("evidence").prefetch_related("dataset", "assignee")
    serializer_class = AlertSerializer
    filterset_class = AlertFilter
    query_class = AlertQuery


class AlertDetail(Detail):
    """An alert as a case study: its explanation, evidence, sources and history."""

    queryset = Alert.objects.select_related("dataset", "assignee")
    serializer_class = AlertDetailSerializer


class Review(Endpoint):
    """Acknowledge, assign, set a due date, comment, close or reopen. 409 if someone else has reviewed it meanwhile."""

    queryset = Alerts.queryset
    serializer_class = AlertSerializer

    @extend_schema(request=ReviewSerializer, examples=[examples.REVIEW])
    def post(self, request: Request, pk: int) -> Response:
        alert, steps = self.found(), self.sent(ReviewSerializer)
        review_alerts(actor=self.key, seen={alert.pk: steps.pop("version")}, **steps)
        return self.answer(self.found())


class BulkReview(Endpoint):
    """One review for many alerts. If any is missing or has been reviewed meanwhile, none changes."""

    queryset = Alert.objects.all()
    serializer_class = ReviewedSerializer

    @extend_schema(request=BulkReviewSerializer, examples=[examples.BULK_REVIEW])
    def post(self, request: Request) -> Response:
        steps = self.sent(BulkReviewSerializer)
        seen = {alert["id"]: alert["version"] for alert in steps.pop("alerts")}
        alerts = self.visible().filter(pk__in=seen)
        if alerts.count() < len(seen):
            raise NotFound
        changed = review_alerts(actor=self.key, seen=seen, **steps)
        return self.answer({"changed": changed, "alerts": alerts.order_by("id").values("id", "version")})
