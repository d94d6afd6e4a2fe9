"""Django settings. Every choice comes from the environment, and none is required."""

import secrets
import tempfile
from datetime import timedelta
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from foodrisk import environment
from foodrisk.api import settings as api

env = environ.Env()

DATA_DIR = environment.data_dir()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _generated_secret(path: Path) -> str:
    if not path.exists():
        # Written aside and then linked, so that processes starting together all read one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            try:
                path.hardlink_to(draft.name)
            except FileExistsError:
                return path.read_text()
    return path.read_text()


def _choice(name: str, default: str, *others: str) -> str:
    value = env.str(name, "").lower() or default
    if value not in (default, *others):
        raise SystemExit(f"{name} is {value!r}; it must be one of {', '.join((default, *others))}.")
    return value


def _seconds(name: str, default: float) -> float:
    try:
        return float(env.str(name, "") or default)
    except ValueError:
        raise SystemExit(f"{name} must be a number of seconds.") from None


SECRET_KEY = env.str("FOODRISK_SECRET_KEY", "") or _generated_secret(DATA_DIR / "secret-key")
DEBUG = False

# Addresses

PUBLIC_URL = env.str("FOODRISK_PUBLIC_URL", "").strip().rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise SystemExit("FOODRISK_PUBLIC_URL must be a scheme and a host with no path, such as https://foodrisk.example.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.str("FOODRISK_ALLOWED_HOSTS", "").replace(",", " ").split()]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.lower()]

# An https address means that a proxy ends TLS. The web server takes the client's address and scheme from it alone.
BEHIND_TLS = _public.scheme == "https"
TRUSTED_PROXY = env.str("FOODRISK_TRUSTED_PROXY", "") or "127.0.0.1"
if BEHIND_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = True, _public.netloc, ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "foodrisk",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    *api.API_APPS,
]

MIDDLEWARE = [
    *api.API_MIDDLEWARE,
    "django.middleware.security.SecurityMiddleware",
    "foodrisk.web.assets.StaticFiles",
    "foodrisk.api.metrics.observe_requests",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "foodrisk.urls"
WSGI_APPLICATION = "foodrisk.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [environment.ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Storage

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "foodrisk.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": (
            "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; PRAGMA mmap_size=1073741824"
        ),
    }
else:
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        # A machine that loses power while it is its turn to write would otherwise hold everyone up for hours.
        "options": "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
        # Compiling pays on long analytical queries, and ours are short.
        " -c jit=off",
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "foodrisk.storage.Folder"},
    "staticfiles": {"BACKEND": "foodrisk.web.assets.Fingerprinted"},
}
if _bucket := env.str("FOODRISK_S3_BUCKET", ""):
    if not (find_spec("storages") and find_spec("boto3")):
        raise SystemExit("FOODRISK_S3_BUCKET needs the s3 extra: pip install '.[s3]'")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "endpoint_url": env.str("FOODRISK_S3_ENDPOINT", "") or None},
    }

STATIC_URL = "/static/"
STATICFILES_DIRS = [environment.ASSET_DIR / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

# Workers

# Apprise addresses, separated by spaces. Only the operator can name them, so users cannot aim requests anywhere.
NOTIFY_URLS = env.str("FOODRISK_NOTIFY_URLS", "").split()
NOTIFY_LANGUAGE = _choice("FOODRISK_NOTIFY_LANGUAGE", "en", "zh-hans")

HEARTBEAT_SECONDS = _seconds("FOODRISK_HEARTBEAT_SECONDS", 5)
STALL_SECONDS = _seconds("FOODRISK_STALL_SECONDS", 30)
if not 0 < 3 * HEARTBEAT_SECONDS <= STALL_SECONDS:
    raise SystemExit(
        "FOODRISK_STALL_SECONDS must be at least three times FOODRISK_HEARTBEAT_SECONDS, and both above 0."
    )

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
if CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True}
elif CELERY_BROKER_URL.startswith("sqla+"):
    # kombu keeps a connection each time that it finds the file locked, which would exhaust a bounded pool.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_overflow": -1}

# Signing in

AUTH_USER_MODEL = "foodrisk.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL

AUTHENTICATION_BACKENDS = ["foodrisk.web.throttling.Throttle", "django.contrib.auth.backends.ModelBackend"]
# By the pair: by address alone a stranger could lock out a whole office, and by name alone anyone from anywhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_DISABLE_ACCESS_LOG = True
# People type passwords into the name field, so names stay out of the log.
AXES_SENSITIVE_PARAMETERS = ["username"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly styles its charts inline, and saves them through data: and blob: addresses.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = api.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api.SPECTACULAR_SETTINGS

# Language and time

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [environment.ASSET_DIR / "locale"]
TIME_ZONE = env.str("FOODRISK_TIME_ZONE", "") or "Asia/Shanghai"

# Logs

LOG_FORMAT = _choice("FOODRISK_LOG_FORMAT", "plain", "json")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "foodrisk": {"level": _choice("FOODRISK_LOG_LEVEL", "info", "debug", "warning", "error").upper()},
        # A line for each request suits a log collector, and would bury the sign-in lines in a terminal.
        "foodrisk.requests": {"level": "NOTSET" if LOG_FORMAT == "json" else "WARNING"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
