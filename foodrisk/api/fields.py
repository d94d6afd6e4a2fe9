"""Strict input and exact output."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import IO, Any, NoReturn

from django.http import QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail, ParseError, ValidationError
from rest_framework.parsers import BaseParser

from foodrisk.domain.units import decimal_text

LARGEST_ID = 2**63 - 1


def refuse(field: str, message: str, code: str = "invalid") -> NoReturn:
    raise ValidationError({field: [ErrorDetail(message, code)]})


def check_names(given: Mapping[str, Any], known: list[str], repeatable: tuple[str, ...] = ()) -> None:
    """A misspelt name must not pass for one left out, nor the last of two values for the only one."""
    errors = {}
    for name in given:
        if name not in known:
            message = _("This name is unknown here. The known ones are: %(names)s.") % {"names": ", ".join(known)}
            errors[name[:100]] = [ErrorDetail(message, "unknown")]
        elif isinstance(given, QueryDict) and name not in repeatable and len(given.getlist(name)) > 1:
            errors[name] = [ErrorDetail(_("Give this only once."), "repeated")]
    if errors:
        raise ValidationError(errors)


class Strict(serializers.Serializer):
    """Refuses fields that it does not know."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            lists = tuple(name for name, field in self.fields.items() if isinstance(field, serializers.ListField))
            check_names(data, list(self.fields), lists)
        return super().to_internal_value(data)


class ExactJsonParser(BaseParser):
    """A number with a fraction or an exponent arrives as the text that was sent, so no float ever rounds it."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return json.load(stream, parse_float=str, parse_constant=_no_constant, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise ParseError(_("The body is not valid JSON: %(detail)s") % {"detail": str(error)[:200]}) from error


def _no_constant(name: str) -> NoReturn:
    raise ValueError(name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            refuse(name[:100], _("Give this only once."), "repeated")
        found[name] = value
    return found


@extend_schema_field({"type": "string", "format": "decimal", "nullable": True, "example": "0.135"})
class ExactDecimal(serializers.Field):
    """As text, so that no client's floats round it; null where there is none."""

    def to_representation(self, value: str | Decimal) -> str | None:
        return decimal_text(value) if isinstance(value, Decimal) else value or None


class Day(serializers.DateField):
    """Only YYYY-MM-DD."""

    def __init__(self, **options: Any) -> None:
        super().__init__(input_formats=["%Y-%m-%d"], **options)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=LARGEST_ID, **options)


class Texts(serializers.ListField):
    child = serializers.CharField()
