"""The queue of alerts, and reviewing them in bulk."""

from itertools import groupby

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST, require_safe

from foodrisk.actions.casework import MOST_AT_ONCE, review_alerts
from foodrisk.models import Alert, Revision
from foodrisk.queries import casework
from foodrisk.queries.exports import alert_table
from foodrisk.queries.filters import AlertFilter
from foodrisk.web.access import Request, attempt, report_errors, writers_only
from foodrisk.web.downloads import export, export_format
from foodrisk.web.lists import offer, page_of, select
from foodrisk.web.reviews import BulkForm

VIEWS = {
    "open": gettext_lazy("To do"),
    "mine": gettext_lazy("Assigned to me"),
    "overdue": gettext_lazy("Overdue"),
    "closed": gettext_lazy("Closed"),
    "all": gettext_lazy("All"),
}


@require_safe
def alert_list(request: Request) -> HttpResponseBase:
    # Read before the alerts are, so that a review of "all that match" cannot reach one that was not yet there.
    revision = Revision.latest()
    selection, view = select(AlertFilter(request.GET)), _view(request)
    offer(selection.form, "legal", [("true", _("Exceedances")), ("false", _("Statistical warnings"))])
    selection.form["legal"].label = _("Legal or statistical")
    offer(selection.form, "assignee", [(user.username, user.username) for user in casework.assignable_users()])
    alerts = _in_view(selection.rows, view, request)
    alerts = casework.queue(alerts) if view not in ("closed", "all") else alerts.order_by("-end", "-id")
    if format := export_format(request):
        return export(format, _("Alerts"), *alert_table(alerts), simulated=selection.simulated)
    page = page_of(request, alerts.prefetch_related("dataset", "assignee", "sample"))
    groups = groupby(page, lambda alert: (alert.old, alert.is_legal) if hasattr(alert, "old") else None)
    context = {
        "page": page,
        "groups": [(_group_title(*key) if key else "", list(group)) for key, group in groups],
        "view": view,
        "views": VIEWS,
        "today": timezone.localdate(),
        "bulk": BulkForm(initial={"revision": revision}, auto_id="bulk_%s"),
    }
    return render(request, "alerts/list.html", selection.context | context)


@require_POST
@writers_only
def review_many(request: Request) -> HttpResponse:
    """The address carries the list's filters."""
    form = BulkForm(request.POST)
    if not form.is_valid():
        report_errors(request, form)
    else:
        seen = form.cleaned_data["alerts"]
        if form.cleaned_data["everything"]:
            matching = _in_view(select(AlertFilter(request.GET)).rows, _view(request), request)
            unchanged = matching.filter(revision__lte=form.cleaned_data["revision"])
            seen = dict(unchanged.values_list("pk", "version")[: MOST_AT_ONCE + 1]) | seen
        with attempt(request):
            count = review_alerts(actor=request.user, seen=seen, **form.review())
            done = ngettext("%(count)s alert was updated.", "%(count)s alerts were updated.", count) % {"count": count}
            messages.add_message(request, messages.SUCCESS if count else messages.INFO, done)
    return redirect(f"{reverse('alerts')}?{request.GET.urlencode()}")


def _view(request: Request) -> str:
    view = request.GET.get("view", "")
    return view if view in VIEWS else "all" if request.GET.get("status") or request.GET.get("resolution") else "open"


def _in_view(alerts: QuerySet[Alert], view: str, request: Request) -> QuerySet[Alert]:
    conditions = {
        "open": casework.UNFINISHED,
        "mine": casework.UNFINISHED & Q(assignee=request.user),
        "overdue": casework.UNFINISHED & Q(due__lt=timezone.localdate()),
        "closed": Q(status=Alert.Status.CLOSED),
        "all": Q(),
    }
    return alerts.filter(conditions[view])


def _group_title(old: bool, legal: bool) -> str:
    if old:
        return _("Exceedances from loaded history") if legal else _("Statistical warnings from loaded history")
    return _("Exceedances: a legal limit was broken") if legal else _("Statistical warnings: a reason to resample")
