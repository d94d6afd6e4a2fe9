"""Numbers as people read them, the same in charts and in tables."""

import math
from decimal import Decimal

from django.utils.translation import gettext as _

MISSING = "–"


def number(value: int | None) -> str:
    return MISSING if value is None else f"{value:,}"


def figure(value: float | Decimal | None, digits: int = 3) -> str:
    """A few significant digits, with no exponent."""
    if value is None or math.isnan(value):
        return MISSING
    return format(Decimal(f"{float(value):.{digits}g}"), "f")


def percent(share: float | Decimal | None) -> str:
    """A rate. One that is not zero never reads as zero."""
    if share is None or math.isnan(share):
        return MISSING
    return f"{figure(100 * share, 2)}%" if share < 0.01 else f"{100 * share:.1f}%"


def of_limit(ratio: float | Decimal | None) -> str:
    """A value as a percentage of its limit. Only the limit itself reads as 100%."""
    if ratio is None or math.isnan(ratio):
        return MISSING
    text = f"{figure(100 * ratio, 2)}%" if ratio < 0.1 else f"{100 * ratio:,.0f}%"
    if text == "100%" and ratio != 1:
        return ">100%" if ratio > 1 else "<100%"
    return text


def reading_text(value: float | None, censored: bool) -> str:
    if censored:
        return _("Not detected") if value is None else f"<{figure(value, 5)}"
    return figure(value, 5)
