"""What Foodrisk stores."""

from foodrisk.models.accounts import Actor, ApiKey, Role, User
from foodrisk.models.alerts import Alert
from foodrisk.models.audit import AuditEntry, Revision
from foodrisk.models.datasets import Dataset, RememberedMapping, Upload
from foodrisk.models.editions import Edition
from foodrisk.models.jobs import Job, Worker
from foodrisk.models.monitors import Monitor, Score, TrainedModel
from foodrisk.models.samples import Mention, Reading, Sample

__all__ = [
    "Actor",
    "Alert",
    "ApiKey",
    "AuditEntry",
    "Dataset",
    "Edition",
    "Job",
    "Mention",
    "Monitor",
    "Reading",
    "RememberedMapping",
    "Revision",
    "Role",
    "Sample",
    "Score",
    "TrainedModel",
    "Upload",
    "User",
    "Worker",
]
