"""The OpenAPI schema, drawn from the same declarations that check each request."""

from typing import Any

import django_filters as filters
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from foodrisk.api.errors import STATUSES
from foodrisk.api.fields import Strict
from foodrisk.queries.filters import IdFilter

FILTER_TYPES = (
    (filters.BooleanFilter, OpenApiTypes.BOOL),
    (filters.DateFilter, OpenApiTypes.DATE),
    (IdFilter, OpenApiTypes.INT),
    (filters.NumberFilter, OpenApiTypes.NUMBER),
    (filters.Filter, OpenApiTypes.STR),
)
ALWAYS_POSSIBLE = (400, 401, 403, 404, 413, 429, 500)
POSSIBLE_IN_POSTS = (409, 415, 503)


class FieldErrorSerializer(serializers.Serializer):
    field = serializers.CharField(help_text="A parameter, or a path such as samples[3].readings[0].unit.")
    code = serializers.CharField(help_text="Such as required, unknown, repeated, invalid or invalid_choice.")
    message = serializers.CharField()


class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.ChoiceField(list(STATUSES))
    message = serializers.CharField()
    fields = FieldErrorSerializer(many=True)  # type: ignore[assignment]


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "foodrisk.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "From `foodrisk createkey` or the Keys page."}


class Schema(AutoSchema):
    view: Any

    def get_override_parameters(self) -> list[Any]:
        query_class, declared = self.view.parameters(self.method)
        queries = [query_class] if query_class().fields else []
        return [*(_parameter(name, found) for name, found in declared.items()), *queries]

    def get_operation_id(self) -> str:
        return f"{self.method.lower()}{type(self.view).__name__}"

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        answers = operation["responses"]
        if self.method == "GET" and hasattr(self.view, "rows"):
            self._as_page(answers["200"]["content"])
        error = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
        for status in (*ALWAYS_POSSIBLE, *(POSSIBLE_IN_POSTS if self.method == "POST" else ())):
            codes = ", ".join(f"`{code}`" for code, known in STATUSES.items() if known == status)
            answers.setdefault(str(status), {"description": codes, "content": error})
        return operation

    def _as_page(self, content: dict[str, Any]) -> None:
        page = content["application/json"]
        page["schema"] = {
            "type": "object",
            "required": ["results", "next"],
            "properties": {
                "results": {"type": "array", "items": page["schema"]},
                "next": {"type": "string", "nullable": True, "description": "The next page's address."},
            },
        }
        for example in page.get("examples", {}).values():
            example["value"] = {"results": [example["value"]], "next": None}
        content["text/csv"] = {"schema": {"type": "string"}}

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> dict[str, Any]:
        mapped = super()._map_basic_serializer(serializer, direction)
        return mapped | {"additionalProperties": False} if isinstance(serializer, Strict) else mapped


def _parameter(name: str, declared: filters.Filter) -> OpenApiParameter:
    kind = next(kind for filter_class, kind in FILTER_TYPES if isinstance(declared, filter_class))
    choices = [code for code, _label in declared.extra.get("choices", ())]
    return OpenApiParameter(name, kind, enum=choices or None, description=str(declared.label or ""))
