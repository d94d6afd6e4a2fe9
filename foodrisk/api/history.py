"""Who changed something, when and why."""

from collections.abc import Iterable

from django.db.models import QuerySet
from rest_framework import serializers

from foodrisk.models import AuditEntry


class HistorySerializer(serializers.ModelSerializer):
    who = serializers.CharField()
    details = serializers.DictField(help_text="By action. A changed field is given as [before, after].")

    class Meta:
        model = AuditEntry
        fields = ["at", "who", "action", "reason", "details", "upload"]


def oldest_first(entries: QuerySet[AuditEntry]) -> Iterable[AuditEntry]:
    return entries.select_related("user", "key").order_by("id")
