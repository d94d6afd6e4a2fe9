"""A day that a user types, when the days around it are computed with."""

from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from foodrisk.queries.bulletin_periods import EARLIEST, LATEST
from foodrisk.web.lists import DayInput


class DayField(forms.DateField):
    def __init__(self, **options: Any) -> None:
        bounds = [MinValueValidator(EARLIEST), MaxValueValidator(LATEST)]
        super().__init__(widget=DayInput(), input_formats=["%Y-%m-%d"], validators=bounds, **options)
