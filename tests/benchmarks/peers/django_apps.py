"""A django-machina forum or a django-oscar shop with some content: django_apps.py KIND DIR PORT"""

import random
import sys
from decimal import Decimal

import django
from django.conf import settings
from django.core.management import call_command

KIND, FOLDER, PORT = sys.argv[1:]
WORDS = "the boat leaves at dawn when tide and wind allow so bring rope a lamp some bread".split()  # noqa: SIM905
urlpatterns = []


def text(seed, words):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words)).capitalize() + "."


def configure(apps, middleware, processors, folders, **more):
    contrib = ("auth", "contenttypes", "sessions", "sites", "messages", "staticfiles", "flatpages")
    processors += ["django.contrib.auth.context_processors.auth"]
    processors += [f"django.template.context_processors.{name}" for name in ("request", "i18n")]
    options = {"context_processors": processors}
    engine = "django.template.backends.django.DjangoTemplates"
    cache = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    search = {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": f"{FOLDER}/index"}
    settings.configure(
        **more,
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        SITE_ID=1,
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=FOLDER,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/db"}},
        INSTALLED_APPS=list(dict.fromkeys([*(f"django.contrib.{n}" for n in contrib), *apps])),
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            middleware,
        ],
        TEMPLATES=[{"BACKEND": engine, "DIRS": folders, "APP_DIRS": True, "OPTIONS": options}],
        CACHES={"default": cache, "machina_attachments": cache},
        HAYSTACK_CONNECTIONS={"default": search},
    )
    django.setup()
    call_command("migrate", verbosity=0)


def forum():
    import machina

    own = "forum forum_conversation forum_conversation.forum_attachments forum_feeds forum_member "
    own += "forum_conversation.forum_polls forum_moderation forum_search "
    own += "forum_tracking forum_permission"
    configure(
        [
            "mptt",
            "haystack",
            "widget_tweaks",
            "machina",
            *(f"machina.apps.{n}" for n in own.split()),
        ],
        "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
        ["machina.core.context_processors.metadata"],
        [machina.MACHINA_MAIN_TEMPLATE_DIR],
    )
    from django.contrib.auth.models import AnonymousUser, User
    from django.urls import include, path
    from machina.apps.forum.models import Forum
    from machina.apps.forum_conversation.models import Post, Topic
    from machina.apps.forum_permission.shortcuts import assign_perm

    urlpatterns.append(path("", include("machina.urls")))
    board = Forum.objects.create(name="Boats", type=Forum.FORUM_POST)
    for permission in ("can_see_forum", "can_read_forum"):
        assign_perm(permission, AnonymousUser(), board)
    users = [User.objects.create(username=name) for name in ("skipper", "mate", "cook")]
    for number in range(8):
        subject = text(number, 6)
        topic = Topic.objects.create(
            forum=board, poster=users[0], subject=subject, type=0, status=0
        )
        for place, words in enumerate((90, 2, 25, 1, 6, 3)[: number + 2]):
            content = text((number, place), words)
            Post.objects.create(
                topic=topic, poster=users[place % 3], subject=subject, content=content
            )


def shop():
    import oscar
    from oscar import defaults

    configure(
        [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        "oscar.apps.basket.middleware.BasketMiddleware",
        [
            "oscar.apps.search.context_processors.search_form",
            "oscar.core.context_processors.metadata",
        ],
        [],
        **{name: value for name, value in vars(defaults).items() if name.isupper()},
    )
    from django.apps import apps
    from django.urls import include, path
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.apps.catalogue.models import Product, ProductClass
    from oscar.apps.partner.models import Partner

    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    kind, partner = ProductClass.objects.create(name="Gear"), Partner.objects.create(name="Quay")
    for number in range(10):
        product = Product.objects.create(
            title=text(number, 3)[:-1],
            product_class=kind,
            upc=f"50000{number}",
            description=f"<p>{text((number, 'about'), 20 * number + 10)}</p>",
        )
        product.categories.add(create_from_breadcrumbs("Deck"))
        price = Decimal("9.95") + 7 * number
        stock = {"price": price, "num_in_stock": number % 4, "partner_sku": number}
        product.stockrecords.create(partner=partner, **stock)
    call_command("rebuild_index", interactive=False, verbosity=0)


{"forum": forum, "shop": shop}[KIND]()
call_command("runserver", f"127.0.0.1:{PORT}", use_reloader=False, skip_checks=True)
