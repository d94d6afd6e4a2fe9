import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "prefix",
                    models.CharField(help_text="The key's first characters, to recognise it by.", max_length=12),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "scope",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Read and write")], max_length=5, verbose_name="scope"
                    ),
                ),
                (
                    "datasets",
                    models.JSONField(
                        blank=True, default=list, help_text="The slugs that it is limited to; empty for all."
                    ),
                ),
                ("requests_per_minute", models.PositiveIntegerField(default=6000, verbose_name="requests a minute")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(allow_unicode=True, max_length=60, unique=True)),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("simulated", models.BooleanField(default=False, verbose_name="simulated")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("queues", models.JSONField()),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("inspector", "Inspector"), ("admin", "Administrator")],
                        default="viewer",
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Edition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("standard", models.CharField(max_length=40)),
                ("in_force_from", models.DateField()),
                ("source", models.CharField(max_length=200)),
                (
                    "limits",
                    models.JSONField(
                        help_text="The whole edition: a food, hazard, value, unit and source for each limit."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "applied_at",
                    models.DateTimeField(blank=True, help_text="Null while it is only being previewed.", null=True),
                ),
            ],
            options={
                "ordering": ["in_force_from"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("applied_at__isnull", False)),
                        fields=("standard",),
                        name="edition_applied_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Monitor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("food", models.CharField(max_length=20)),
                ("region", models.CharField(blank=True, max_length=200)),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("producer", models.CharField(blank=True, max_length=200)),
                (
                    "detector",
                    models.CharField(
                        choices=[("mstuad", "MSTUAD"), ("mstuad-paper", "MSTUAD as published"), ("msdg", "MSDG")],
                        default="mstuad",
                        max_length=20,
                        verbose_name="detector",
                    ),
                ),
                (
                    "settings",
                    models.JSONField(
                        blank=True, default=dict, help_text="What a search found better than the defaults."
                    ),
                ),
                ("alerts_per_year", models.PositiveSmallIntegerField(default=4, verbose_name="alerts a year")),
                (
                    "retrain_days",
                    models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="retrain every (days)"),
                ),
                (
                    "threshold",
                    models.FloatField(
                        blank=True, help_text="The one that the stored alerts were raised at.", null=True
                    ),
                ),
                (
                    "stale_from",
                    models.DateField(blank=True, help_text="Scores from this day on await the worker.", null=True),
                ),
                ("revision", models.BigIntegerField(default=0, help_text="Moves whenever its scores go stale.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="monitors", to="foodrisk.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(help_text="The sample's id in its file.", max_length=200)),
                ("date", models.DateField()),
                ("date_kind", models.CharField(help_text="sampling, production or report", max_length=10)),
                ("production_date", models.DateField(blank=True, null=True)),
                ("food", models.CharField(max_length=20)),
                ("food_name", models.CharField(blank=True, max_length=200)),
                ("region", models.CharField(blank=True, max_length=200)),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("producer", models.CharField(blank=True, max_length=200)),
                ("business", models.CharField(blank=True, max_length=200)),
                ("lot", models.CharField(blank=True, max_length=200)),
                ("laboratory", models.CharField(blank=True, max_length=200)),
                ("temperature", models.CharField(blank=True, max_length=200)),
                ("humidity", models.CharField(blank=True, max_length=200)),
                ("packaging", models.CharField(blank=True, max_length=200)),
                ("notice", models.BooleanField(default=False)),
                (
                    "search_text",
                    models.TextField(blank=True, help_text="The SEARCHED fields, a line each, made `searchable`."),
                ),
                ("withdrawn", models.BooleanField(default=False)),
                ("verdict", models.CharField(max_length=13)),
                ("in_conflict", models.BooleanField(default=False)),
                ("reading_count", models.PositiveIntegerField(default=0)),
                ("judged", models.PositiveSmallIntegerField(default=0, help_text="How many hazards were judged.")),
                ("tested_mask", models.IntegerField(default=0)),
                ("judged_mask", models.IntegerField(default=0, help_text="Hazards that pass or fail.")),
                ("failed_mask", models.IntegerField(default=0)),
                ("peak_ratio", models.FloatField(null=True)),
                ("ratio_hg", models.FloatField(null=True)),
                ("ratio_as", models.FloatField(null=True)),
                ("ratio_pb", models.FloatField(null=True)),
                ("ratio_cd", models.FloatField(null=True)),
                ("ratio_cr", models.FloatField(null=True)),
                ("ratio_zen", models.FloatField(null=True)),
                ("ratio_don", models.FloatField(null=True)),
                ("ratio_ota", models.FloatField(null=True)),
                ("ratio_afb1", models.FloatField(null=True)),
                ("ratio_bap", models.FloatField(null=True)),
                ("ratio_ias", models.FloatField(null=True)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="foodrisk.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(max_length=200, upload_to="models")),
                ("sha256", models.CharField(max_length=64)),
                (
                    "detector",
                    models.CharField(
                        choices=[("mstuad", "MSTUAD"), ("mstuad-paper", "MSTUAD as published"), ("msdg", "MSDG")],
                        max_length=20,
                    ),
                ),
                ("settings", models.JSONField()),
                ("hazards", models.JSONField(help_text="The codes of its variables, in order.")),
                ("thresholds", models.JSONField(help_text="For each number of alerts a year that may be chosen.")),
                ("samples", models.PositiveIntegerField()),
                ("trained_from", models.DateField()),
                ("trained_until", models.DateField()),
                ("seconds", models.FloatField()),
                ("device", models.CharField(max_length=20)),
                (
                    "comparison",
                    models.JSONField(default=dict, help_text="Against the active model and a baseline, on later data."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "monitor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trained_models",
                        to="foodrisk.monitor",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField()),
                ("value", models.FloatField(help_text="The highest score of the day's samples.")),
                ("steps", models.JSONField(help_text="Each sample's score, in order of id.")),
                (
                    "monitor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="foodrisk.monitor",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="foodrisk.trainedmodel"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="monitor",
            name="active_model",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="foodrisk.trainedmodel",
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("exceedance", "Exceedance"),
                            ("spike", "Spike"),
                            ("shift", "Shift"),
                            ("drift", "Drift"),
                            ("coupling_break", "Coupling break"),
                        ],
                        max_length=15,
                    ),
                ),
                ("food", models.CharField(max_length=20)),
                ("start", models.DateField()),
                ("end", models.DateField()),
                ("hazards", models.JSONField(help_text="Most responsible first.")),
                ("hazard_mask", models.IntegerField()),
                (
                    "severity",
                    models.FloatField(
                        help_text="The value as a multiple of its limit, or the score less its threshold.", null=True
                    ),
                ),
                ("facts", models.JSONField(help_text="What its sentences are made of; see domain.narrative.")),
                ("evidence", models.JSONField(default=dict, help_text="An episode's traces, graphs and samples.")),
                (
                    "standing",
                    models.BooleanField(default=True, help_text="Whether today's data and model still raise it."),
                ),
                ("backfilled", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("acknowledged", "Acknowledged"),
                            ("closed", "Closed"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("false_alarm", "False alarm"),
                            ("data_error", "Data error"),
                        ],
                        max_length=12,
                    ),
                ),
                ("due", models.DateField(blank=True, null=True)),
                ("reviewed", models.BooleanField(default=False)),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0, help_text="Moves with each review and each further failure."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("notified_at", models.DateTimeField(blank=True, null=True)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "assignee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="foodrisk.dataset"
                    ),
                ),
                (
                    "monitor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="foodrisk.monitor",
                    ),
                ),
                (
                    "sample",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alert",
                        to="foodrisk.sample",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="foodrisk.trainedmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("dataset_slug", models.SlugField(allow_unicode=True, max_length=60)),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="uploads")),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("options", models.JSONField(default=dict, help_text="The file options that it is read with.")),
                (
                    "correction",
                    models.TextField(
                        blank=True, help_text="Why its values supersede stored ones; empty if they do not."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("preview", "Awaiting confirmation"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "understanding",
                    models.JSONField(default=dict, help_text="How columns, units, foods and dates were read."),
                ),
                ("counts", models.JSONField(default=dict)),
                (
                    "problems",
                    models.JSONField(
                        default=list, help_text="The first problems; counts['problems'] has their number."
                    ),
                ),
                (
                    "clashes",
                    models.JSONField(default=list, help_text="Problems of the rows that contradict a stored sample."),
                ),
                (
                    "position",
                    models.PositiveIntegerField(default=0, help_text="How many of its samples are dealt with."),
                ),
                ("idempotency_key", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="foodrisk.dataset",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="foodrisk.apikey",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sheet", models.TextField(blank=True)),
                ("row", models.PositiveIntegerField()),
                ("column", models.TextField(blank=True)),
                ("reported", models.TextField(blank=True)),
                ("reported_unit", models.TextField(blank=True)),
                ("reported_verdict", models.CharField(blank=True, max_length=4)),
                ("reported_limit", models.TextField(blank=True)),
                ("retest", models.BooleanField(default=False, help_text="The file calls it a retest.")),
                ("corrects", models.BooleanField(default=False, help_text="Sent as a correction of a stored reading.")),
                ("hazard", models.CharField(max_length=4)),
                ("qualifier", models.CharField(max_length=12)),
                ("value", models.TextField(blank=True)),
                ("limit", models.TextField(blank=True)),
                ("standard", models.CharField(blank=True, max_length=40)),
                ("verdict", models.CharField(max_length=13)),
                ("note", models.TextField(blank=True, help_text="Codes for explain_note.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("current", "Current"),
                            ("conflict", "In conflict"),
                            ("superseded", "Superseded"),
                            ("repeat", "Reported again"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="current",
                        max_length=10,
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readings",
                        to="foodrisk.sample",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readings",
                        to="foodrisk.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("details", models.JSONField()),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="mentions", to="foodrisk.sample"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="foodrisk.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("import", "Import"),
                            ("withdraw", "Withdrawal"),
                            ("rejudge", "Applying an edition"),
                            ("score", "Scoring"),
                            ("train", "Training"),
                            ("tune", "Settings search"),
                            ("notify", "Notification"),
                        ],
                        max_length=10,
                    ),
                ),
                ("params", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("failure", models.JSONField(default=dict, help_text="A code of FAILURES with its parameters.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "wake_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When to tell the broker again, if still queued."
                    ),
                ),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("heartbeat_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "monitor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="foodrisk.monitor",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="foodrisk.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("upload.sent", "File sent"),
                            ("upload.withdrawn", "Upload withdrawn"),
                            ("upload.downloaded", "Original file downloaded"),
                            ("sample.changed", "Sample changed"),
                            ("alert.acknowledged", "Acknowledged"),
                            ("alert.assigned", "Assigned"),
                            ("alert.due_set", "Due date set"),
                            ("alert.commented", "Comment"),
                            ("alert.closed", "Closed"),
                            ("alert.reopened", "Reopened"),
                            ("alert.lapsed", "No longer raised by the data"),
                            ("alert.raised_again", "Raised again by the data"),
                            ("monitor.created", "Monitor created"),
                            ("monitor.changed", "Monitor changed"),
                            ("model.activated", "Model activated"),
                            ("job.requested", "Job requested"),
                            ("job.cancelled", "Job cancelled"),
                            ("edition.drafted", "Edition of limits drafted"),
                            ("edition.applied", "Edition of limits applied"),
                            ("dataset.changed", "Dataset changed"),
                            ("dataset.removed", "Dataset removed"),
                            ("user.created", "User created"),
                            ("user.changed", "User changed"),
                            ("key.created", "API key created"),
                            ("key.revoked", "API key revoked"),
                        ],
                        db_index=True,
                        max_length=30,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("details", models.JSONField(default=dict)),
                ("dataset_slug", models.CharField(blank=True, max_length=60)),
                (
                    "alert",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="history",
                        to="foodrisk.alert",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="foodrisk.apikey",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "monitor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="history",
                        to="foodrisk.monitor",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="history",
                        to="foodrisk.sample",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="history",
                        to="foodrisk.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="RememberedMapping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("signature", models.CharField(db_index=True, max_length=64)),
                ("options", models.JSONField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="foodrisk.dataset"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("dataset", "signature"), name="one_mapping_per_headers")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["date", "id"], name="sample_date"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["dataset", "food", "date"], name="sample_series"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["producer", "date"], name="sample_producer"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["verdict", "date"], name="sample_verdict"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["revision", "id"], name="sample_revision"),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(fields=("code", "dataset"), name="one_sample_per_id"),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("monitor", "date"), name="one_score_per_day"),
        ),
        migrations.AddConstraint(
            model_name="monitor",
            constraint=models.UniqueConstraint(
                fields=("dataset", "food", "region", "stage", "producer"), name="one_monitor_per_series"
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["status", "backfilled", "end"], name="alert_queue"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["end", "id"], name="alert_end"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["revision", "id"], name="alert_revision"),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kind", "exceedance"), ("monitor__isnull", True), ("sample__isnull", False)),
                    models.Q(
                        models.Q(("kind", "exceedance"), _negated=True),
                        ("monitor__isnull", False),
                        ("sample__isnull", True),
                    ),
                    _connector="OR",
                ),
                name="alert_is_legal_or_statistical",
            ),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("key", "idempotency_key"),
                name="upload_sent_once",
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(fields=["upload", "id", "sample"], name="reading_upload"),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(condition=models.Q(("verdict", "fail")), fields=["verdict", "id"], name="reading_fail"),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("verdict", "indeterminate")), fields=["verdict", "id"], name="reading_indeterminate"
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("state", "conflict")), fields=["state", "id"], name="reading_conflict"
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("state", "superseded")), fields=["state", "id"], name="reading_superseded"
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("state", "withdrawn")), fields=["state", "id"], name="reading_withdrawn"
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("qualifier", "above")), fields=["qualifier", "id"], name="reading_above"
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(
                condition=models.Q(("qualifier", "no_value")), fields=["qualifier", "id"], name="reading_no_value"
            ),
        ),
    ]
