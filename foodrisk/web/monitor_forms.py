"""The forms that create a monitor and change its settings."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from foodrisk.charts.names import food_name, stage_name
from foodrisk.domain.foods import UNLISTED
from foodrisk.models import Dataset, Monitor
from foodrisk.queries.mirror import names_in
from foodrisk.web.lists import dataset_name

SCHEDULES = (7, 30, 90, 365)


def detector_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=gettext_lazy("Detector"),
        choices=Monitor.Detector.choices,
        help_text=gettext_lazy(
            "MSTUAD is the recommended one. The published version follows its paper to the letter, "
            "and MSDG is an alternative to compare with."
        ),
    )


class MonitorForm(forms.Form):
    """Offers only what one dataset holds."""

    food = forms.ChoiceField(label=gettext_lazy("Food"))
    region = forms.ChoiceField(label=gettext_lazy("Region"), required=False)
    stage = forms.ChoiceField(label=gettext_lazy("Stage"), required=False)
    producer = forms.CharField(
        label=gettext_lazy("Producer"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"list": "producers", "autocomplete": "off"}),
        help_text=gettext_lazy("Leave it empty for all producers."),
    )
    detector = detector_field()

    def __init__(self, data: Any = None, *, dataset: Dataset, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.dataset = dataset
        for name, label in (("food", food_name), ("region", str), ("stage", stage_name)):
            choices = [(value, label(value)) for value in names_in(name, [dataset.pk]) if value != UNLISTED]
            field: Any = self.fields[name]
            field.choices = choices if field.required else [("", _("All")), *choices]

    def clean(self) -> None:
        if not self.errors and not Monitor(dataset=self.dataset, **self.cleaned_data).samples().exists():
            raise forms.ValidationError(
                _("No market sample of this dataset matches all of these. Check the producer's name, or choose fewer.")
            )


class DatasetChoice(forms.Form):
    dataset = forms.ChoiceField(label=gettext_lazy("Dataset"))

    def __init__(self, datasets: list[Dataset], chosen: Dataset) -> None:
        super().__init__(initial={"dataset": chosen.slug})
        field: Any = self.fields["dataset"]
        field.choices = [(dataset.slug, dataset_name(dataset)) for dataset in datasets]


class SettingsForm(forms.Form):
    detector = detector_field()
    retrain_days = forms.TypedChoiceField(
        label=gettext_lazy("Retrain on a schedule"),
        coerce=int,
        empty_value=None,
        required=False,
        help_text=gettext_lazy(
            "It trains a candidate if there are new samples. Somebody still has to activate it. Until someone has "
            "chosen a model, one that learned from a short history is replaced by itself when that history doubles."
        ),
    )

    def __init__(self, data: Any = None, *, monitor: Monitor) -> None:
        super().__init__(data, initial={"detector": monitor.detector, "retrain_days": monitor.retrain_days})
        schedules = sorted({*SCHEDULES, *filter(None, [monitor.retrain_days])})
        field: Any = self.fields["retrain_days"]
        field.choices = [
            ("", _("Never")),
            *((n, ngettext("Every %(count)s day", "Every %(count)s days", n) % {"count": n}) for n in schedules),
        ]


class RateForm(forms.Form):
    alerts_per_year = forms.TypedChoiceField(
        label=gettext_lazy("Alerts a year"), choices=[(rate, rate) for rate in Monitor.ALERT_RATES], coerce=int
    )
