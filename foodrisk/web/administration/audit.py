"""The audit log: who changed what, when and why."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from foodrisk.models import ApiKey, AuditEntry, Dataset, Monitor, Sample, User
from foodrisk.web.access import Request, admins_only
from foodrisk.web.days import DayField
from foodrisk.web.lists import offer, page_of


class AuditFilter(forms.Form):
    q = forms.CharField(label=gettext_lazy("Sample id, file or reason"), required=False)
    action = forms.ChoiceField(
        label=gettext_lazy("Action"), choices=[("", gettext_lazy("All")), *AuditEntry.Action.choices], required=False
    )
    who = forms.ChoiceField(label=gettext_lazy("Who"), required=False)
    dataset = forms.CharField(label=gettext_lazy("Dataset"), required=False)
    date_from = DayField(label=gettext_lazy("From"), required=False)
    date_to = DayField(label=gettext_lazy("To"), required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        who: Any = self.fields["who"]
        who.choices = [
            ("", _("All")),
            *((f"user-{user.pk}", user.username) for user in User.objects.order_by("username")),
            *((f"key-{key.pk}", str(key)) for key in ApiKey.objects.order_by("name")),
            ("system", "Foodrisk"),
        ]
        offer(self, "dataset", list(Dataset.objects.values_list("slug", "name")))

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        conditions = {
            "q": _mentioning,
            "action": lambda action: Q(action=action),
            "who": lambda who: Q(user=None, key=None) if who == "system" else Q(tuple(who.split("-"))),
            "dataset": lambda slug: Q(dataset_slug=slug),
            "date_from": lambda day: Q(at__gte=_at(day, time.min)),
            "date_to": lambda day: Q(at__lte=_at(day, time.max)),
        }
        return AuditEntry.objects.filter(
            *(conditions[name](value) for name, value in self.cleaned_data.items() if value)
        )


def _mentioning(text: str) -> Q:
    samples = Sample.objects.filter(code=text)
    named = Q(sample__in=samples) | Q(alert__in=samples.filter(alert__isnull=False).values("alert"))
    return named | Q(reason__icontains=text) | Q(upload__name__icontains=text)


def _at(day: date, moment: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, moment))


@require_safe
@admins_only
def audit_log(request: Request) -> HttpResponse:
    form = AuditFilter(request.GET)
    entries = form.entries().prefetch_related(
        "user",
        "key",
        Prefetch("sample", Sample.objects.only("code")),
        Prefetch("monitor", Monitor.objects.select_related("dataset")),
    )
    return render(
        request, "administration/audit.html", {"tab": "audit", "form": form, "page": page_of(request, entries)}
    )
