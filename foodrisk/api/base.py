"""What every endpoint shares: strict parameters, the key's datasets, limits on size, pages and CSV."""

from collections.abc import Container, Iterable
from typing import Any, cast

import django_filters as filters
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django_filters.utils import translate_validation
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from foodrisk.api import paging
from foodrisk.api.access import check_dataset
from foodrisk.api.errors import too_large
from foodrisk.api.fields import ExactJsonParser, check_names, refuse
from foodrisk.api.tables import as_csv, csv_response
from foodrisk.models import ApiKey, Dataset

MAX_JSON_BYTES = 16 * 2**20


class AlwaysJson(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    """`filterset_class` and `query_class` name every parameter of a GET; `asked` holds the latter's values."""

    content_negotiation_class = AlwaysJson
    parser_classes: Any = [ExactJsonParser]

    queryset: QuerySet[Any]
    dataset_slug = "dataset__slug"  # The path from the queryset's model.
    serializer_class: type[serializers.Serializer]
    filterset_class: type[filters.FilterSet] | None = None
    query_class: type[serializers.Serializer] = serializers.Serializer
    post_query_class: type[serializers.Serializer] = serializers.Serializer

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > self.max_bytes():
            raise too_large(self.max_bytes())
        query_class, declared = self.parameters(request.method)
        query = query_class(data=self._given())
        check_names(request.query_params, [*declared, *query.fields])
        query.is_valid(raise_exception=True)
        self.asked: dict[str, Any] = query.validated_data
        if slug := self._given().get("dataset"):
            check_dataset(self.key, slug)

    def parameters(self, method: str | None) -> tuple[type[serializers.Serializer], dict[str, filters.Filter]]:
        if method == "POST":
            return self.post_query_class, {}
        return self.query_class, self.filterset_class.base_filters if self.filterset_class else {}

    def _given(self) -> dict[str, str]:
        """A blank parameter counts as left out, as it does in a page's address."""
        return {name: value.strip() for name, value in self.request.query_params.dict().items() if value.strip()}

    def max_bytes(self) -> int:
        return MAX_JSON_BYTES

    def visible(self) -> QuerySet[Any]:
        """The only way to the queryset: what lies outside the key's datasets does not exist for it."""
        return self.within(self.queryset.all(), self.dataset_slug)

    def within(self, rows: QuerySet[Any], dataset_slug: str) -> QuerySet[Any]:
        if not self.key.datasets:
            return rows
        if dataset_slug.endswith("__slug"):
            return rows.filter(**{dataset_slug.removesuffix("slug") + "in": self.dataset_ids()})
        return rows.filter(**{f"{dataset_slug}__in": self.key.datasets})

    def dataset_ids(self) -> list[int]:
        return list(Dataset.objects.filter(slug__in=self.key.datasets).values_list("id", flat=True))

    def found(self) -> Any:
        return get_object_or_404(self.visible(), pk=self.kwargs["pk"])

    def filtered(self) -> QuerySet[Any]:
        if self.filterset_class is None:
            return self.visible()
        return self.narrowed(self.filterset_class, self.visible(), self.parameters("GET")[1])

    def narrowed(
        self, filterset_class: type[filters.FilterSet], rows: QuerySet[Any], by: Container[str]
    ) -> QuerySet[Any]:
        given = {name: value for name, value in self._given().items() if name in by}
        filterset = filterset_class(given, rows)
        for name, value in given.items():
            # Django's widget reads any other word as "either".
            if isinstance(filterset.filters.get(name), filters.BooleanFilter) and value not in ("true", "false"):
                refuse(name, _("Write true or false."))
        if "dataset" not in given and self.key.datasets and not self._sees_real_data():
            filterset.filters.pop("dataset", None)  # Its default would hide all that this key can see.
        if not filterset.is_valid():
            raise translate_validation(filterset.errors)
        return filterset.qs

    def _sees_real_data(self) -> bool:
        return Dataset.objects.filter(slug__in=self.key.datasets, simulated=False).exists()

    def sent(self, serializer_class: type[serializers.Serializer]) -> dict[str, Any]:
        body = serializer_class(data=self.request.data)
        body.is_valid(raise_exception=True)
        return dict(body.validated_data)

    def answer(self, subject: Any) -> Response:
        return Response(self.serializer_class(subject).data)


class Detail(Endpoint):
    def get(self, request: Request, pk: int) -> Response:
        return self.answer(self.found())


class ListQuery(serializers.Serializer):
    cursor = serializers.CharField(required=False, help_text="From `next`.")
    page_size = serializers.IntegerField(
        min_value=1, default=paging.PAGE_SIZE, help_text=f"A page holds at most {paging.MAX_PAGE_SIZE} rows."
    )
    format = serializers.ChoiceField(["json", "csv"], required=False, help_text="`csv` streams every row, unpaged.")


def sorted_by(*fields: str) -> serializers.ChoiceField:
    """A `sort` parameter. Its fields must never be null."""
    choices = [sign + field for field in fields for sign in ("", "-")]
    return serializers.ChoiceField(choices, default=choices[0], help_text="A minus sign reverses the order.")


class Listing(Endpoint):
    query_class: type[serializers.Serializer] = ListQuery

    def rows(self) -> paging.Rows:
        return self.filtered()

    def get(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        rows, sort = self.rows(), self.asked.get("sort", "id")
        if self.wants_csv():
            return csv_response(self.file_name(), self.table(rows, sort))
        listing = f"{request.path_info}?{sort}"
        after = paging.place_in(self.asked["cursor"], listing) if "cursor" in self.asked else None
        page, last = paging.page_of(rows, sort, after, self.page_size())
        following = last and self.address_after(paging.cursor_for(last, listing))
        return Response({"results": self.serializer_class(self.complete(page), many=True).data, "next": following})

    def complete(self, page: list[Any]) -> list[Any]:
        """Add what is worked out for a whole page at once."""
        return page

    def page_size(self) -> int:
        return min(self.asked["page_size"], paging.MAX_PAGE_SIZE)

    def address_after(self, cursor: str) -> str:
        return replace_query_param(self.request.build_absolute_uri(), "cursor", cursor)

    def wants_csv(self) -> bool:
        preferred = self.request.get_preferred_type(["application/json", "text/csv"])
        return self.asked.get("format", "csv" if preferred == "text/csv" else "json") == "csv"

    def file_name(self) -> str:
        return self.request.path_info.split("/")[-2]

    def table(self, rows: paging.Rows, sort: str) -> Iterable[bytes]:
        return as_csv(self.serializer_class, map(self.complete, paging.pages_of(rows, sort)))
