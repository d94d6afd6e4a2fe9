from django.urls import include, path

from foodrisk.api.health import healthz, metrics, readyz

urlpatterns = [
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("api/v1/", include("foodrisk.api.urls")),
    path("", include("foodrisk.web.urls")),
]
