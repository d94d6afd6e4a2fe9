"""Samples, their readings, and what each upload said of them."""

import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy as _

from foodrisk.models.datasets import Dataset, Upload

# Stored in every sample's masks, so a hazard keeps its place here for good.
HAZARD_BITS = {
    code: 1 << place
    for place, code in enumerate(("Hg", "As", "Pb", "Cd", "Cr", "ZEN", "DON", "OTA", "AFB1", "BaP", "iAs"))
}
RATIO_FIELDS = {code: f"ratio_{code.lower()}" for code in HAZARD_BITS}
SEARCHED = ("code", "food_name", "producer", "business", "lot")


def searchable(text: str) -> str:
    """Without the differences of case and width, which those who type a name do not keep to."""
    return unicodedata.normalize("NFKC", text).casefold()


def hazards_in(mask: int) -> list[str]:
    return [code for code, bit in HAZARD_BITS.items() if mask & bit]


def mask_of(hazards: Iterable[str]) -> int:
    return sum(HAZARD_BITS[code] for code in set(hazards))


class SampleQuerySet(models.QuerySet["Sample"]):
    def standing(self) -> "SampleQuerySet":
        return self.filter(withdrawn=False)

    def market(self) -> "SampleQuerySet":
        """Those that rates and models may use: a notice of failures is no sample of the market."""
        return self.standing().filter(notice=False)


class Sample(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples", db_index=False)
    code = models.CharField(max_length=200, help_text="The sample's id in its file.")
    date = models.DateField()
    date_kind = models.CharField(max_length=10, help_text="sampling, production or report")
    production_date = models.DateField(null=True, blank=True)
    food = models.CharField(max_length=20)
    food_name = models.CharField(max_length=200, blank=True)
    region = models.CharField(max_length=200, blank=True)
    stage = models.CharField(max_length=200, blank=True)
    producer = models.CharField(max_length=200, blank=True)
    business = models.CharField(max_length=200, blank=True)
    lot = models.CharField(max_length=200, blank=True)
    laboratory = models.CharField(max_length=200, blank=True)
    temperature = models.CharField(max_length=200, blank=True)
    humidity = models.CharField(max_length=200, blank=True)
    packaging = models.CharField(max_length=200, blank=True)
    notice = models.BooleanField(default=False)

    # The rest is derived from the details and the standing readings, so that lists and dashboards need not scan those.
    search_text = models.TextField(blank=True, help_text="The SEARCHED fields, a line each, made `searchable`.")
    withdrawn = models.BooleanField(default=False)
    verdict = models.CharField(max_length=13)
    in_conflict = models.BooleanField(default=False)
    reading_count = models.PositiveIntegerField(default=0)
    judged = models.PositiveSmallIntegerField(default=0, help_text="How many hazards were judged.")
    tested_mask = models.IntegerField(default=0)
    judged_mask = models.IntegerField(default=0, help_text="Hazards that pass or fail.")
    failed_mask = models.IntegerField(default=0)
    # A measured value over its limit; null for a non-detect, an untested hazard or one with no limit.
    peak_ratio = models.FloatField(null=True)
    ratio_hg = models.FloatField(null=True)
    ratio_as = models.FloatField(null=True)
    ratio_pb = models.FloatField(null=True)
    ratio_cd = models.FloatField(null=True)
    ratio_cr = models.FloatField(null=True)
    ratio_zen = models.FloatField(null=True)
    ratio_don = models.FloatField(null=True)
    ratio_ota = models.FloatField(null=True)
    ratio_afb1 = models.FloatField(null=True)
    ratio_bap = models.FloatField(null=True)
    ratio_ias = models.FloatField(null=True)
    revision = models.BigIntegerField(default=0)

    objects = SampleQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["code", "dataset"], name="one_sample_per_id")]
        indexes = [
            models.Index(fields=["date", "id"], name="sample_date"),
            models.Index(fields=["dataset", "food", "date"], name="sample_series"),
            models.Index(fields=["producer", "date"], name="sample_producer"),
            models.Index(fields=["verdict", "date"], name="sample_verdict"),
            models.Index(fields=["revision", "id"], name="sample_revision"),
        ]

    def __str__(self) -> str:
        return self.code

    @property
    def failed_hazards(self) -> list[str]:
        return hazards_in(self.failed_mask)


# Each has a small index of its own, without which a list of them would read every reading.
RARE_VALUES = {
    "verdict": ("fail", "indeterminate"),
    "state": ("conflict", "superseded", "withdrawn"),
    "qualifier": ("above", "no_value"),
}


class ReadingQuerySet(models.QuerySet["Reading"]):
    def standing(self) -> "ReadingQuerySet":
        return self.filter(state__in=Reading.STANDING)


class Reading(models.Model):
    """Never deleted and never given another value: a later row supersedes it, or its upload is withdrawn."""

    class State(models.TextChoices):
        CURRENT = "current", _("Current")
        CONFLICT = "conflict", _("In conflict")
        SUPERSEDED = "superseded", _("Superseded")
        REPEAT = "repeat", _("Reported again")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    STANDING = (State.CURRENT.value, State.CONFLICT.value)
    MEASURED = ("measured", "above")

    # Checking these two row by row takes PostgreSQL over a third of an import. They hold because whatever adds
    # readings or deletes what they name does so in `actions.ledger.writing`, in turn.
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="readings", db_constraint=False)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="readings", db_constraint=False, db_index=False)
    sheet = models.TextField(blank=True)
    row = models.PositiveIntegerField()
    column = models.TextField(blank=True)
    reported = models.TextField(blank=True)
    reported_unit = models.TextField(blank=True)
    reported_verdict = models.CharField(max_length=4, blank=True)
    reported_limit = models.TextField(blank=True)
    retest = models.BooleanField(default=False, help_text="The file calls it a retest.")
    corrects = models.BooleanField(default=False, help_text="Sent as a correction of a stored reading.")

    hazard = models.CharField(max_length=4)
    qualifier = models.CharField(max_length=12)
    # Exact decimals are kept as text, in the hazard's standard unit: SQLite's decimal type is a float.
    value = models.TextField(blank=True)
    limit = models.TextField(blank=True)
    standard = models.CharField(max_length=40, blank=True)
    verdict = models.CharField(max_length=13)
    note = models.TextField(blank=True, help_text="Codes for explain_note.")
    state = models.CharField(max_length=10, choices=State, default=State.CURRENT)

    objects = ReadingQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["upload", "id", "sample"], name="reading_upload"),
            *(
                models.Index(fields=[field, "id"], condition=models.Q(**{field: value}), name=f"reading_{value}")
                for field, values in RARE_VALUES.items()
                for value in values
            ),
        ]

    def __str__(self) -> str:
        return f"{self.hazard} {self.reported}"

    @property
    def ratio(self) -> Decimal | None:
        """The value over its limit, where something was measured."""
        if self.value and self.limit and self.qualifier in self.MEASURED:
            return Decimal(self.value) / Decimal(self.limit)
        return None


class Mention(models.Model):
    """A sample's details as one upload gave them, kept only where uploads differ.

    The mention with no upload holds for every upload that has none of its own.
    """

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="mentions")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, blank=True, related_name="+")
    details = models.JSONField()

    def __str__(self) -> str:
        return f"sample {self.sample_id} in upload {self.upload_id}"
