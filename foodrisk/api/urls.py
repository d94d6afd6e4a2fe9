from django.urls import path

from foodrisk.api import alerts, monitors, records, uploads

app_name = "api"

urlpatterns = [
    path("uploads/", uploads.Uploads.as_view({"get": "list", "post": "create"})),
    path("uploads/<int:pk>/", uploads.Uploads.as_view({"get": "retrieve"})),
    path("samples/", records.Samples.as_view()),
    path("samples/<int:pk>/", records.SampleDetail.as_view()),
    path("readings/", records.Readings.as_view()),
    path("summary/", records.Summary.as_view()),
    path("alerts/", alerts.Alerts.as_view()),
    path("alerts/<int:pk>/", alerts.AlertDetail.as_view()),
    path("monitors/", monitors.Monitors.as_view()),
    path("scores/", monitors.Scores.as_view()),
    path("coupling/", monitors.Coupling.as_view()),
]
