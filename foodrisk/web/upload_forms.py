"""Sending a file, and correcting how it was understood."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import slugify
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from foodrisk.charts.names import food_name, hazard_name
from foodrisk.domain.foods import FOODS, UNLISTED
from foodrisk.domain.hazards import HAZARDS
from foodrisk.ingest import FIELDS, MAX_BYTES, FileOptions, Refusal, parse_pairs
from foodrisk.ingest.options import IGNORE
from foodrisk.models import Dataset, Upload
from foodrisk.queries.filters import FOOD_CHOICES
from foodrisk.web.corrections import LONGEST_REASON

FROM_FILE = ("", _("As the file shows"))
ENCODINGS = ("utf-8", "gb18030", "utf-16", "windows-1252")
SIMPLE_OPTIONS = ("unit", "food", "date_order", "decimal", "encoding")
# Together under Django's limit of 1,000 fields in a request.
MOST_COLUMNS, MOST_FOODS = 600, 300


class OptionsForm(forms.Form):
    unit = forms.ChoiceField(
        label=_("Unit"),
        choices=[
            FROM_FILE,
            ("mg/kg", "mg/kg"),
            ("ug/kg", "μg/kg"),
            ("standard", _("Each hazard's unit in the GB tables")),
        ],
        help_text=_("Only for results that state none."),
        required=False,
    )
    food = forms.ChoiceField(
        label=_("Food"),
        choices=[FROM_FILE, *FOOD_CHOICES],
        help_text=_("Only for rows that name none."),
        required=False,
    )
    date_order = forms.ChoiceField(
        label=_("Date order"),
        choices=[
            FROM_FILE,
            ("dmy", _("Day first: 31/12/2024")),
            ("mdy", _("Month first: 12/31/2024")),
            ("ymd", _("Year first: 24/12/31")),
        ],
        required=False,
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark"),
        choices=[FROM_FILE, ("point", _("Point: 0.25")), ("comma", _("Comma: 0,25"))],
        required=False,
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"), choices=[FROM_FILE, *((name, name.upper()) for name in ENCODINGS)], required=False
    )

    correction = forms.CharField(
        label=_("Reason, if this file is a correction"),
        max_length=LONGEST_REASON,
        help_text=_("With a reason, its values supersede the stored ones. Without, a different value is a conflict."),
        required=False,
    )

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SIMPLE_OPTIONS]

    def simple_options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in SIMPLE_OPTIONS}


class SendForm(OptionsForm):
    file = forms.FileField(
        label=_("File"),
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls"}),
        help_text=_("CSV, TSV, XLSX or XLS, in Chinese or English, as the laboratory sent it."),
    )
    dataset = forms.CharField(
        label=_("Dataset"),
        max_length=100,
        widget=forms.TextInput({"list": "datasets", "autocomplete": "off"}),
        help_text=_("Choose one, or type a name to start a new one."),
    )
    columns = forms.CharField(
        label=_("Column names"),
        widget=forms.Textarea({"rows": 2, "placeholder": "Pb_total=Pb"}),
        help_text=_("One SOURCE=FIELD on each line. It is easier to choose them in the preview."),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.too_large = gettext("The file is larger than %(limit)s MB. Split it into smaller files.") % {
            "limit": MAX_BYTES // 2**20
        }
        # The browser refuses it too, before a long upload that the server would cut off.
        self.fields["file"].widget.attrs |= {"data-max-bytes": str(MAX_BYTES), "data-too-large": self.too_large}

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        if file.size > MAX_BYTES:
            raise forms.ValidationError(self.too_large)
        return file

    def clean_dataset(self) -> str:
        typed = self.cleaned_data["dataset"]
        slug = slugify(typed, allow_unicode=True)[:60]
        matches = (
            Dataset.objects.filter(**match).first() for match in ({"slug": typed}, {"name": typed}, {"slug": slug})
        )
        known = next(filter(None, matches), None)
        if known and known.simulated:
            raise forms.ValidationError(gettext("That dataset is simulated. Choose another for real records."))
        if not known and not slug:
            raise forms.ValidationError(gettext("A dataset's name needs at least one letter or digit."))
        return known.slug if known else slug

    def clean_columns(self) -> dict[str, str]:
        try:
            return FileOptions(
                columns=parse_pairs(filter(str.strip, self.cleaned_data["columns"].splitlines()))
            ).columns
        except Refusal as refusal:
            raise forms.ValidationError(
                f"{refusal.problem.message(gettext)} {refusal.problem.remedy(gettext)}"
            ) from None

    def options(self) -> FileOptions:
        return FileOptions(columns=self.cleaned_data["columns"], **self.simple_options())


class WithdrawalForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=LONGEST_REASON)


@dataclass(frozen=True)
class Choice:
    """A column or a food name of the file, and what it is read as."""

    name: str  # of its input
    source: str
    chosen: str
    facts: dict[str, Any]
    options: SafeString


class PreviewForm(OptionsForm):
    """Also holds a list of choices for each column and each food name.

    Those lists are written out here, since Django's widgets need half a second for a file of 125 columns.
    """

    shown = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, upload: Upload) -> None:
        self.stored = FileOptions.from_json(upload.options)
        shown = upload.options | {"correction": upload.correction}
        self.fingerprint = hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()
        super().__init__(data, initial=shown | {"shown": self.fingerprint})
        if self.stored.encoding not in ("", *ENCODINGS):
            self.fields["encoding"].choices += [(self.stored.encoding, self.stored.encoding)]  # type: ignore[attr-defined]
        language, understanding = get_language(), upload.understanding
        # A name that the file lacks has no row here to correct it in, so the next preview drops it.
        self.unknown = {p["params"]["name"] for p in upload.problems if p["code"] == "unknown_column"}
        columns = sorted(understanding.get("columns", []), key=lambda column: column["field"] in ("", IGNORE))
        self.columns = [
            Choice(f"column-{place}", column["header"], field, column, _field_options(field, language))
            for place, column in enumerate(columns[:MOST_COLUMNS])
            for field in [column["field"] or IGNORE]
        ]
        foods = sorted(understanding.get("foods", []), key=lambda food: food["food"] != UNLISTED)
        self.foods = [
            Choice(f"food-{place}", food["name"], food["food"], food, _food_options(food["food"], language))
            for place, food in enumerate(foods[:MOST_FOODS])
            if food["name"]
        ]

    def clean(self) -> None:
        if self.cleaned_data.get("shown") != self.fingerprint:
            raise forms.ValidationError(gettext("This preview was changed in another window. Check it again."))

    def options(self) -> FileOptions:
        """The stored options, with only what the user changed: the rest is recognised afresh."""
        columns = {name: field for name, field in self.stored.columns.items() if name not in self.unknown}
        return replace(
            self.stored,
            columns=columns | self._changed(self.columns, FIELDS),
            foods=self.stored.foods | self._changed(self.foods, FOODS),
            **self.simple_options(),
        )

    def _changed(self, choices: list[Choice], allowed: dict[str, str]) -> dict[str, str]:
        picks = ((choice, self.data.get(choice.name, choice.chosen)) for choice in choices)
        return {choice.source: pick for choice, pick in picks if pick != choice.chosen and pick in allowed}


def field_name(field: str) -> str:
    if field in HAZARDS:
        return f"{field} {hazard_name(field)}"
    return gettext(FIELDS[field]) if field in FIELDS else field


@cache
def _field_options(chosen: str, language: str) -> SafeString:
    others = [field for field in FIELDS if field != IGNORE and field not in HAZARDS]
    groups = ((gettext("Results of a hazard"), list(HAZARDS)), (gettext("Other information"), others))
    listed = ((title, _options({field: field_name(field) for field in fields}, chosen)) for title, fields in groups)
    # A column may be recognised as something that cannot be chosen, such as another analyte.
    first = {IGNORE: gettext("Not read")} | ({} if chosen in FIELDS else {chosen: chosen})
    return format_html(
        "{}{}", _options(first, chosen), format_html_join("", '<optgroup label="{}">{}</optgroup>', listed)
    )


@cache
def _food_options(chosen: str, language: str) -> SafeString:
    return _options({code: food_name(code) for code in FOODS}, chosen)


def _options(labels: dict[str, str], chosen: str) -> SafeString:
    options = ((value, " selected" * (value == chosen), label) for value, label in labels.items())
    return format_html_join("", '<option value="{}"{}>{}</option>', options)
