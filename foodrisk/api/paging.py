from typing import Any

from rest_framework.pagination import CursorPagination


class CursorPages(CursorPagination):
    """In order of id unless the view names another `ordering`, so that rows added meanwhile are never skipped."""

    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 2000

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        return getattr(view, "ordering", ("id",))
