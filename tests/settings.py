"""The product's settings, on a data folder that lasts for one run."""

import os
import tempfile

# The caller's own bucket, notification targets and other choices are never used.
for _name in [name for name in os.environ if name.startswith("FOODRISK_") and not name.startswith("FOODRISK_TEST_")]:
    del os.environ[_name]

_data_dir = tempfile.TemporaryDirectory(prefix="foodrisk-tests-", ignore_cleanup_errors=True)
os.environ["FOODRISK_DATA_DIR"] = _data_dir.name
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the foodrisk command does.
# The caller's own database and broker are never touched: tests use only those named for them.
os.environ["DATABASE_URL"] = os.environ.get("FOODRISK_TEST_DATABASE_URL", "")
os.environ["CELERY_BROKER_URL"] = "memory://"

from foodrisk.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
