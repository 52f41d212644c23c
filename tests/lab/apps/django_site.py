"""A Django site with its admin and allauth. Arguments: PORT PAGES_AS_JSON OPTIONS_AS_JSON.

Options: `rate` is django-ratelimit's limit for all pages together, as in "4/2s". Maintenance mode
starts once the page `maintenance_after` has been served. The database is lost for `down_seconds`
after the first page. Pages under /members/ need a sign-in.
"""

import json
import secrets
import sys
import time

import django
from django.conf import settings
from django.core.management import call_command

port, pages, options = sys.argv[1], *map(json.loads, sys.argv[2:])
CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in CONTRIB),
        "allauth",
        "allauth.account",
        "maintenance_mode",
    ],
    MAINTENANCE_MODE_STATE_FILE_PATH="maintenance.txt",
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "allauth.account.middleware.AccountMiddleware",
        "maintenance_mode.middleware.MaintenanceModeMiddleware",
    ],
    ROOT_URLCONF=__name__,
    SECRET_KEY=secrets.token_hex(),
    STATIC_URL="/static/",
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()


def routes():
    # These modules need the settings.
    from django.contrib import admin
    from django.contrib.auth.decorators import login_required
    from django.db import OperationalError
    from django.http import HttpResponse
    from django.urls import include, path
    from django_ratelimit.decorators import ratelimit
    from maintenance_mode.core import set_maintenance_mode

    served_at = []

    @ratelimit(group="pages", key="ip", rate=options.get("rate"))
    def page(request):
        if served_at and time.time() < served_at[0] + options.get("down_seconds", 0):
            raise OperationalError("database is locked")
        served_at.append(time.time())
        if request.path == options.get("maintenance_after"):
            set_maintenance_mode(True)
        return HttpResponse(pages[request.path])

    yield path("admin/", admin.site.urls)
    yield path("accounts/", include("allauth.urls"))
    for url in pages:
        yield path(url[1:], login_required(page) if url.startswith("/members/") else page)


urlpatterns = list(routes())
call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--insecure", "--skip-checks")
