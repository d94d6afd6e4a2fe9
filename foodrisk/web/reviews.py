"""The forms that review one alert, or many."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foodrisk.actions.casework import KEEP
from foodrisk.models import Alert
from foodrisk.queries.casework import assignable_users
from foodrisk.web.lists import DayInput

STATUSES = (Alert.Status.OPEN, Alert.Status.ACKNOWLEDGED, Alert.Status.CLOSED)


class ReviewForm(forms.Form):
    """A button gives the `status`; saving with a `resolution` closes. Empty fields change nothing."""

    status = forms.ChoiceField(choices=[(status, status) for status in STATUSES], required=False)
    resolution = forms.ChoiceField(label=_("Close as"), choices=[("", "–"), *Alert.Resolution.choices], required=False)
    assignee = forms.ModelChoiceField(assignable_users(), label=_("Assignee"), required=False, empty_label="–")
    due = forms.DateField(label=_("Due"), required=False, widget=DayInput(), input_formats=["%Y-%m-%d"])
    comment = forms.CharField(label=_("Comment"), required=False, max_length=5000)

    def review(self) -> dict[str, Any]:
        """The arguments of `review_alerts`."""
        review = {name: self.cleaned_data[name] for name in ("status", "resolution", "comment")}
        if review["resolution"] and not review["status"]:
            review["status"] = Alert.Status.CLOSED
        return review | {name: self.cleaned_data[name] or KEEP for name in ("assignee", "due")}


class AlertForm(ReviewForm):
    """Shows an alert's assignee and due date, so emptying one clears it. One that is left alone is not sent on."""

    version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, alert: Alert) -> None:
        super().__init__(data, initial={"assignee": alert.assignee_id, "due": alert.due, "version": alert.version})
        self.fields["comment"].widget = forms.Textarea({"rows": 3, "maxlength": 5000})
        self.fields["assignee"].show_hidden_initial = self.fields["due"].show_hidden_initial = True

    def review(self) -> dict[str, Any]:
        edited = {name: self.cleaned_data[name] if name in self.changed_data else KEEP for name in ("assignee", "due")}
        return super().review() | edited


class SeenField(forms.Field):
    """Checkboxes whose values are `id:version`."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> dict[int, int]:
        try:
            return {int(pk[:18]): int(version) for pk, version in (item.split(":") for item in value or ())}
        except ValueError:
            raise forms.ValidationError(_("Select the alerts again.")) from None


class BulkForm(ReviewForm):
    alerts = SeenField(required=False)
    # With `everything`, the review is of all that the list matched when it was drawn, at this revision.
    everything = forms.BooleanField(required=False)
    revision = forms.IntegerField(widget=forms.HiddenInput)
