from django.urls import path
from django.views.generic import RedirectView

from foodrisk.web.access import admins_only
from foodrisk.web.administration import audit, datasets, jobs, keys, users

urlpatterns = [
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
