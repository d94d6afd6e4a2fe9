"""API keys."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from foodrisk.actions.keys import create_key, revoke_key
from foodrisk.models import ApiKey, Dataset
from foodrisk.web.access import Request, admins_only, attempt
from foodrisk.web.days import DayField
from foodrisk.web.lists import dataset_name, page_of

MOST_A_MINUTE = 1_000_000


class KeyForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"), max_length=100, help_text=gettext_lazy("The system that uses it.")
    )
    scope = forms.ChoiceField(label=gettext_lazy("Scope"), choices=ApiKey.Scope.choices)
    datasets = forms.MultipleChoiceField(
        label=gettext_lazy("Datasets"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("Tick none to allow all, future ones included."),
    )
    expires_at = DayField(
        label=gettext_lazy("Last valid day"),
        required=False,
        help_text=gettext_lazy("Leave it empty for a key that never expires."),
    )
    requests_per_minute = forms.IntegerField(
        label=gettext_lazy("Requests a minute"), min_value=1, max_value=MOST_A_MINUTE
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, initial={"requests_per_minute": ApiKey().requests_per_minute})
        field: Any = self.fields["datasets"]
        field.choices = [(dataset.slug, dataset_name(dataset)) for dataset in Dataset.objects.all()]

    def clean_expires_at(self) -> datetime | None:
        day: date | None = self.cleaned_data["expires_at"]
        if day is None:
            return None
        if day < timezone.localdate():
            raise forms.ValidationError(_("Choose today or a later day."))
        return timezone.make_aware(datetime.combine(day, time.max))


@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
@never_cache
def key_list(request: Request) -> HttpResponse:
    """A new key's secret is in the answer to its own request and nowhere else, not even in the session."""
    form, made = KeyForm(request.POST or None), {}
    if form.is_valid():
        key, secret = create_key(actor=request.user, **form.cleaned_data)
        form, made = KeyForm(), {"made": key, "secret": secret}
    page = page_of(request, ApiKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "-id"))
    return render(request, "administration/keys.html", {"tab": "keys", "page": page, "form": form, **made})


@require_POST
@admins_only
def revoke(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The key was revoked.")):
        revoke_key(actor=request.user, key=get_object_or_404(ApiKey, pk=pk))
    return redirect("admin_keys")
