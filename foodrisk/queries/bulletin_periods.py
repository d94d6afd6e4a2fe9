"""The stretch of days that a bulletin covers, and the ones beside it."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Max, QuerySet
from django.utils import timezone

from foodrisk.models import Sample

DAY = timedelta(days=1)
# Far enough from the calendar's ends for the periods on either side to exist.
EARLIEST, LATEST = date(1900, 1, 1), date(2199, 12, 31)
MONTH, QUARTER, YEAR = 1, 3, 12


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    start: date
    end: date

    @classmethod
    def around(cls, day: date, months: int) -> "Period":
        """The calendar month, quarter or year that holds a day."""
        first = _month_number(day) // months * months
        return cls(_first_day(first), _first_day(first + months) - DAY)

    @property
    def months(self) -> int | None:
        """How many calendar months it is, if it is whole months."""
        after = self.end + DAY
        return _month_number(after) - _month_number(self.start) if self.start.day == after.day == 1 else None

    @property
    def previous(self) -> "Period":
        return self._moved(-1)

    @property
    def following(self) -> "Period":
        return self._moved(1)

    def _moved(self, steps: int) -> "Period":
        if months := self.months:
            first = _month_number(self.start) + steps * months
            return Period(_first_day(first), _first_day(first + months) - DAY)
        shift = steps * (self.end - self.start + DAY)
        return Period(self.start + shift, self.end + shift)


def latest_quarter(samples: QuerySet[Sample]) -> Period:
    """The last finished quarter that has samples or, failing that, the one under way."""
    current = Period.around(timezone.localdate(), QUARTER)
    newest = samples.filter(date__range=(EARLIEST, current.start - DAY)).aggregate(day=Max("date"))["day"]
    return Period.around(newest, QUARTER) if newest else current


def _month_number(day: date) -> int:
    return 12 * day.year + day.month - 1


def _first_day(month_number: int) -> date:
    return date(month_number // 12, month_number % 12 + 1, 1)
