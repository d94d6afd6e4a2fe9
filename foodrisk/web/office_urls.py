"""The addresses of monitors, reports, limits and the administration."""

from django.urls import path
from django.views.generic import RedirectView

from foodrisk.models import Job
from foodrisk.web import editions, limits, monitor_changes, monitors, reports
from foodrisk.web.access import admins_only
from foodrisk.web.administration import audit, datasets, jobs, keys, users

urlpatterns = [
    path("monitors/", monitors.monitor_list, name="monitors"),
    path("monitors/new/", monitor_changes.new_monitor, name="new_monitor"),
    path("monitors/<int:pk>/", monitors.monitor_page, name="monitor"),
    path("monitors/<int:pk>/work/", monitors.monitor_work, name="monitor_work"),
    path("monitors/<int:pk>/settings/", monitor_changes.save_settings, name="monitor_settings"),
    path("monitors/<int:pk>/train/", monitor_changes.start_job, {"kind": Job.Kind.TRAIN}, name="train_monitor"),
    path("monitors/<int:pk>/search/", monitor_changes.start_job, {"kind": Job.Kind.TUNE}, name="tune_monitor"),
    path("monitors/<int:pk>/jobs/<int:job>/cancel/", monitor_changes.cancel, name="cancel_training"),
    path("monitors/<int:pk>/jobs/<int:job>/retry/", monitor_changes.retry, name="retry_scoring"),
    path("monitors/<int:pk>/models/<int:model>/activate/", monitor_changes.activate, name="activate_model"),
    path("reports/", reports.report, name="reports"),
    path("reports/bulletin.xlsx", reports.report_workbook, name="report_workbook"),
    path("limits/", limits.limits_page, name="limits"),
    path("limits/example-changes.csv", editions.example_changes, name="example_changes"),
    path("limits/editions/new/", editions.new_edition, name="new_edition"),
    path("limits/editions/<int:pk>/", editions.edition_page, name="edition"),
    path("limits/editions/<int:pk>/effect/", editions.edition_effect, name="edition_effect"),
    path("limits/editions/<int:pk>/file/", editions.edition_file, name="edition_file"),
    path("limits/editions/<int:pk>/apply/", editions.apply, name="apply_edition"),
    path("limits/editions/<int:pk>/discard/", editions.discard, name="discard_edition"),
    path("admin/", admins_only(RedirectView.as_view(pattern_name="admin_users")), name="admin"),
    path("admin/users/", users.user_list, name="admin_users"),
    path("admin/users/<int:pk>/", users.user_page, name="admin_user"),
    path("admin/users/<int:pk>/access/", users.change_access, name="change_user"),
    path("admin/keys/", keys.key_list, name="admin_keys"),
    path("admin/keys/<int:pk>/revoke/", keys.revoke, name="revoke_key"),
    path("admin/datasets/", datasets.dataset_list, name="admin_datasets"),
    path("admin/datasets/<int:pk>/rename/", datasets.rename, name="rename_dataset"),
    path("admin/datasets/<int:pk>/remove/", datasets.remove, name="remove_dataset"),
    path("admin/jobs/", jobs.job_list, name="admin_jobs"),
    path("admin/jobs/<int:pk>/retry/", jobs.retry, name="retry_job"),
    path("admin/jobs/<int:pk>/cancel/", jobs.cancel, name="cancel_job"),
    path("admin/audit/", audit.audit_log, name="admin_audit"),
]
