"""Users, their roles and their passwords."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST

from foodrisk.actions.users import change_user, create_user, set_password
from foodrisk.models import Alert, Role, User
from foodrisk.queries.casework import UNFINISHED
from foodrisk.web.access import Request, admins_only, attempt, report_errors
from foodrisk.web.lists import page_of

PASSWORD_RULES = gettext_lazy("At least 8 characters, not a common password, and not only digits.")


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username", "role")

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields["username"].widget.attrs = {"autocomplete": "off", "maxlength": 150}
        self.fields["username"].help_text = _("Letters, digits and @ . + - _ only.")
        self.fields["role"].label = _("Role")
        self.fields["password1"].help_text, self.fields["password2"].help_text = PASSWORD_RULES, ""


class PasswordForm(SetPasswordForm):
    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(user, data)
        self.fields["new_password1"].help_text, self.fields["new_password2"].help_text = PASSWORD_RULES, ""


class AccessForm(forms.Form):
    """A field that is not sent stays as it is."""

    role = forms.TypedChoiceField(label=gettext_lazy("Role"), choices=Role.choices, required=False, empty_value=None)
    is_active = forms.NullBooleanField(required=False)


@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def user_list(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        username, role, password = (form.cleaned_data[name] for name in ("username", "role", "password1"))
        with attempt(request, _("%(name)s can now sign in.") % {"name": username}):
            create_user(actor=request.user, username=username, password=password, role=role)
        return redirect("admin_users")
    page = page_of(request, User.objects.order_by("-is_active", "username"))
    return render(request, "administration/users.html", {"tab": "users", "page": page, "form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def user_page(request: Request, pk: int) -> HttpResponse:
    """Posting to it sets the user's password."""
    account = get_object_or_404(User, pk=pk)
    form = PasswordForm(account, request.POST or None)
    if form.is_valid():
        set_password(actor=request.user, user=account, password=form.cleaned_data["new_password1"])
        if account == request.user:
            update_session_auth_hash(request, account)
        messages.success(request, _("The password was set, and other sessions of this user were ended."))
        return redirect("admin_user", pk)
    context = {
        "tab": "users",
        "account": account,
        "form": form,
        "access": AccessForm(initial={"role": Role.ADMIN if account.is_admin else account.role}),
        "assigned": Alert.objects.filter(UNFINISHED, assignee=account).count(),
    }
    return render(request, "administration/user.html", context)


@require_POST
@admins_only
def change_access(request: Request, pk: int) -> HttpResponse:
    account, form = get_object_or_404(User, pk=pk), AccessForm(request.POST)
    if form.is_valid():
        with attempt(request, _("The user was changed.")):
            change_user(actor=request.user, user=account, **form.cleaned_data)
    else:
        report_errors(request, form)
    return redirect("overview") if account == request.user and not account.is_admin else redirect("admin_user", pk)
