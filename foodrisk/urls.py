from django.urls import include, path

from foodrisk.api.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", include("foodrisk.api.urls")),
    path("", include("foodrisk.web.urls")),
]
