"""The API's share of Django's settings."""

API_APPS = ["rest_framework", "django_filters", "drf_spectacular", "drf_spectacular_sidecar"]
# Listed before Django's own, whose refusals it rewrites.
API_MIDDLEWARE = ["foodrisk.api.errors.one_error_shape"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["foodrisk.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["foodrisk.api.access.KeyScope"],
    "DEFAULT_THROTTLE_CLASSES": ["foodrisk.api.access.KeyRate"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "foodrisk.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "foodrisk.api.errors.answer_error",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS: dict[str, object] = {
    "TITLE": "Foodrisk",
    "VERSION": "1",
    "DESCRIPTION": (
        "Legal verdicts and early warnings for contaminants in cereals. Send `Authorization: Bearer KEY`.\n\n"
        "Values and limits are exact decimals, written as text. Lists answer `results` and `next`, or everything at "
        "once as CSV with `format=csv`. An unknown parameter or field is refused. Every error has the same shape, "
        "with a stable `code`. Messages follow `Accept-Language` (`en`, `zh-hans`)."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    # Choices stay where they are used: many fields share a name, such as `status`, and not their values.
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}
