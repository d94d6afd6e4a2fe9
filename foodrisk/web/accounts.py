"""Signing in and out, and changing one's password."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

sign_in = views.LoginView.as_view(template_name="accounts/login.html")
sign_out = views.LogoutView.as_view()


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("overview")
    success_message = _("Your password has been changed.")
