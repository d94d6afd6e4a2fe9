"""Mass fractions, and exact conversion between them."""

import re
from decimal import Decimal

MG_KG = "mg/kg"
UG_KG = "μg/kg"

# Powers of ten. After NFKC both micro signs are the Greek mu.
_MASSES = {"kg": 3, "g": 0, "mg": -3, "μg": -6, "ug": -6, "mcg": -6, "ng": -9, "pg": -12, "100g": 2}
_MASSES |= {"千克": 3, "公斤": 3, "克": 0, "毫克": -3, "微克": -6, "纳克": -9}
_MASSES |= {"kilogram": 3, "gram": 0, "milligram": -3, "microgram": -6, "nanogram": -9}
# A micro sign that a wrong encoding has lost or garbled: no other prefix is outside ASCII.
_MASSES |= dict.fromkeys(("?g", "??g", "\ufffdg", "aμg", "¦ig", "i1/4g", "渭g", "碌g"), -6)
_MASSES |= {"m g": -3, "μ g": -6, "u g": -6, "n g": -9}
_PARTS = {"ppm": -6, "ppb": -9}

_MASS = "|".join(map(re.escape, sorted(_MASSES, key=len, reverse=True)))
UNIT = re.compile(
    rf"(?<![^\s\d()/:,;.=_\-\u4e00-\u9fff])(?:(?!100g)(?P<part>{_MASS})s?"
    rf"(?:\s*(?:/|_per_|per|每|_)\s*(?P<whole>{_MASS})(?:\^?-1)?|[\s.·*]*(?P<inverse>{_MASS})\s*\^?-1|(?P<glued>kg))"
    r"|(?P<parts>pp[mb]))(?![a-z])"
)
"""Finds a unit in folded text (see `names.fold`)."""


def power_of(unit: re.Match[str]) -> int:
    """The power of ten that a match of UNIT stands for: -6 for mg/kg."""
    if unit["parts"]:
        return _PARTS[unit["parts"]]
    return _MASSES[unit["part"]] - _MASSES[unit["whole"] or unit["inverse"] or unit["glued"]]


POWERS = {"g/kg": -3, MG_KG: -6, UG_KG: -9, "ng/kg": -12, "g/100g": -2, "mg/100g": -5, "μg/100g": -8}


def unit_name(power: int) -> str:
    return next((name for name, known in POWERS.items() if known == power), f"1e{power}")


def decimal_text(number: str | Decimal, shift: int = 0) -> str:
    """`number` times 10**shift, exactly, with no exponent and no idle zeros: equal values give equal text."""
    # Decimal's arithmetic rounds to the context's precision; its constructor never does.
    digits = number if isinstance(number, str) and "e" not in number.lower() else format(Decimal(number), "f")
    text = format(Decimal(f"{digits}e{shift}"), "f")
    return text.rstrip("0").rstrip(".") if "." in text else text
