"""The API's share of Django's settings."""

API_APPS = ["rest_framework", "django_filters"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["foodrisk.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["foodrisk.api.access.KeyScope"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "foodrisk.api.paging.CursorPages",
}
SPECTACULAR_SETTINGS: dict[str, object] = {}
