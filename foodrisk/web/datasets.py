"""Removing the demo."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from foodrisk.actions.datasets import remove_dataset
from foodrisk.models import Dataset
from foodrisk.web.access import Request, admins_only, attempt


@require_POST
@admins_only
def remove_simulated(request: Request, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk, simulated=True)
    with attempt(request, _("The simulated data were removed.")):
        remove_dataset(actor=request.user, dataset=dataset)
    return redirect("overview")
