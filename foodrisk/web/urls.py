from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from foodrisk.web import (
    accounts,
    alerts,
    cases,
    coupling,
    datasets,
    downloads,
    overview,
    producers,
    samples,
    uploads,
)

urlpatterns = [
    path("login/", accounts.sign_in, name="login"),
    path("logout/", accounts.sign_out, name="logout"),
    path("password/", accounts.ChangePassword.as_view(), name="password"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("", overview.overview, name="overview"),
    path("activity/", overview.activity, name="activity"),
    path("demo/<int:pk>/remove/", datasets.remove_simulated, name="remove_simulated"),
    path("alerts/", alerts.alert_list, name="alerts"),
    path("alerts/review/", alerts.review_many, name="review_alerts"),
    path("alerts/<int:pk>/", cases.alert_page, name="alert"),
    path("samples/", samples.sample_list, name="samples"),
    path("samples/<int:pk>/", samples.sample_page, name="sample"),
    path("producers/", producers.producer_list, name="producers"),
    path("producers/record/", producers.producer_page, name="producer"),
    path("uploads/", uploads.upload_list, name="uploads"),
    path("uploads/<int:pk>/", uploads.upload_page, name="upload"),
    path("uploads/<int:pk>/review/", uploads.review_preview, name="review_preview"),
    path("uploads/<int:pk>/discard/", uploads.discard, name="discard_upload"),
    path("uploads/<int:pk>/withdraw/", uploads.withdraw, name="withdraw_upload"),
    path("uploads/<int:pk>/original/", downloads.original_file, name="original_file"),
    path("uploads/<int:pk>/rejected/", downloads.rejected_rows, name="rejected_rows"),
    path("uploads/template/<slug:language>/", downloads.blank_template, name="template"),
    path("coupling/", coupling.coupling, name="coupling"),
    path("", include("foodrisk.web.office_urls")),
]
