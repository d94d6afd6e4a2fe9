"""Who may do what. Signing in is required everywhere by middleware; these guards add the roles."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_http_methods

from foodrisk.actions.ledger import ActionError
from foodrisk.models import User


class Request(HttpRequest):
    """A request that has passed the sign-in middleware."""

    user: User
    LANGUAGE_CODE: str


View = Callable[..., HttpResponseBase]


def writers_only(view: View) -> View:
    return _guarded(view, lambda request: request.user.can_write)


def writers_post(view: View) -> View:
    """For a page that everyone reads, and to which only writers send its form."""
    guarded = _guarded(view, lambda request: request.method != "POST" or request.user.can_write)
    return require_http_methods(["GET", "HEAD", "POST"])(guarded)


def admins_only(view: View) -> View:
    return _guarded(view, lambda request: request.user.is_admin)


def _guarded(view: View, allows: Callable[[Request], bool]) -> View:
    @wraps(view)
    def guard(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not allows(request):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return guard


@contextmanager
def attempt(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Tell the user, on the next page, that the enclosed action worked or why it was refused."""
    try:
        yield
    except ActionError as refusal:
        messages.error(request, str(refusal))
    else:
        if success:
            messages.success(request, success)


def report_errors(request: HttpRequest, form: BaseForm) -> None:
    """For a form that is not shown again."""
    for bound in form:
        for error in bound.errors:
            messages.error(request, f"{bound.label}: {error}")
    for error in form.non_field_errors():
        messages.error(request, str(error))
