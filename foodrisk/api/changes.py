"""The change feed, from which another system keeps a mirror."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from foodrisk.actions.ledger import ActionError
from foodrisk.api.alerts import AlertSerializer
from foodrisk.api.base import Endpoint
from foodrisk.api.records import SampleSerializer, TracedReadingSerializer
from foodrisk.api.schema import ErrorSerializer
from foodrisk.queries.changes import TYPES, Change, Place, PlaceAhead, changes_after

PAGE_SIZE, MAX_PAGE_SIZE = 100, 1000


class ChangedSampleSerializer(SampleSerializer):
    readings = TracedReadingSerializer(many=True, source="listed_readings", help_text="Replace all that you hold.")

    class Meta(SampleSerializer.Meta):
        fields = [*SampleSerializer.Meta.fields, "readings"]


class WithdrawalSerializer(serializers.Serializer):
    upload = serializers.IntegerField(source="upload_id", allow_null=True)
    reason = serializers.CharField()
    at = serializers.DateTimeField()


class RemovalSerializer(serializers.Serializer):
    at = serializers.DateTimeField()


class ChangeSerializer(serializers.Serializer):
    """Its subject is in the field that `type` names."""

    type = serializers.ChoiceField(TYPES)
    revision = serializers.IntegerField()
    dataset = serializers.CharField()
    sample = ChangedSampleSerializer(required=False)
    alert = AlertSerializer(required=False)
    upload_withdrawn = WithdrawalSerializer(required=False, help_text="Its samples follow, as changes of their own.")
    dataset_removed = RemovalSerializer(required=False, help_text="Drop all that you hold of the dataset.")


class ChangesSerializer(serializers.Serializer):
    results = ChangeSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Null once you have caught up.")
    cursor = serializers.CharField(help_text="Keep it, and ask with it next time.")


class ChangesQuery(serializers.Serializer):
    cursor = serializers.RegexField(
        r"^[0-9]{1,18}\.[0-3]\.[0-9]{1,18}$", default="0.0.0", help_text="Leave it out to start from the beginning."
    )
    dataset = serializers.CharField(required=False, help_text="By default all, the simulated included.")
    page_size = serializers.IntegerField(min_value=1, default=PAGE_SIZE, help_text=f"At most {MAX_PAGE_SIZE} are sent.")


class Changes(Endpoint):
    """Every sample and alert that is new or has changed since the cursor, as it now is, and what was taken away."""

    serializer_class = ChangesSerializer
    query_class = ChangesQuery

    @extend_schema(responses={200: ChangesSerializer, 409: OpenApiResponse(ErrorSerializer, "`cursor_ahead`")})
    def get(self, request: Request) -> Response:
        slugs = [self.asked["dataset"]] if "dataset" in self.asked else self.key.datasets
        after = Place(*map(int, self.asked["cursor"].split(".")))
        try:
            changes, place, more = changes_after(after, slugs, min(self.asked["page_size"], MAX_PAGE_SIZE))
        except PlaceAhead:
            message = _("This cursor is ahead of the database, which may have been restored. Start again without it.")
            raise ActionError(message, "cursor_ahead") from None
        cursor = ".".join(map(str, place))
        following = replace_query_param(request.build_absolute_uri(), "cursor", cursor) if more else None
        return self.answer({"results": [_entry(change) for change in changes], "next": following, "cursor": cursor})


def _entry(change: Change) -> dict[str, Any]:
    kind, subject = TYPES[change.place.type], change.subject
    slug = subject.dataset.slug if kind in ("sample", "alert") else subject.dataset_slug
    return {"type": kind, "revision": change.place.revision, "dataset": slug, kind: subject}
