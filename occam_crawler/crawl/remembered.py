"""crawl.json: the arguments and settings with which a crawl is taken up again.

What is given now wins over what is remembered. A secret is never stored, and is asked for again.
"""

import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from occam_crawler.about import NAME
from occam_crawler.config.identity import key_path
from occam_crawler.config.options import Options
from occam_crawler.config.run import OF_A_REFRESH
from occam_crawler.errors import BadInput
from occam_crawler.masking import is_secret
from occam_crawler.records.schema import BUILT_IN
from occam_crawler.store.lines import About

logger = logging.getLogger(__name__)

_STRONG = SETTINGS_PRIORITIES["cmdline"] - 5
"""The priority of a remembered `-s` setting: just under one that is given now."""
_WEAK = SETTINGS_PRIORITIES["project"] - 2
"""The priority of a remembered project setting: just under the present project's."""

_ARGUMENTS_OF_ONE_RUN = ("seeds", "out", "refresh", *OF_A_REFRESH)
_NOT_REMEMBERED = (
    # Where one run reports, and when it stops.
    *("CLOSESPIDER_", "FEED", "JOBDIR", "LOG_"),
    # What makes the project.
    *(
        "ADDONS",
        "BOT_NAME",
        "COMMANDS_MODULE",
        "NEWSPIDER_MODULE",
        "SETTINGS_MODULE",
        "SPIDER_MODULES",
    ),
    # Each command asks for these if it needs them.
    *("OCCAM_FRONTIER_URL", "OCCAM_MCP_TOKEN"),
)
_UNKEPT = object()
_HEADERS = "DEFAULT_REQUEST_HEADERS"
_COMPONENTS = (
    "DOWNLOAD_HANDLERS",
    "DOWNLOADER_MIDDLEWARES",
    "EXTENSIONS",
    "ITEM_PIPELINES",
    "SPIDER_MIDDLEWARES",
)


def describe(settings: BaseSettings, options: Options, arguments: Mapping[str, Any]) -> About:
    """Return what crawl.json is to hold of this run's arguments and settings."""
    about = About(
        arguments=_lasting_arguments(arguments),
        settings={},
        weak_settings={},
        overruled={},
        secrets=[],
    )
    own = _own_settings(options)
    for name, value in sorted((_users_settings(settings) | own).items()):
        if name.startswith(_NOT_REMEMBERED):
            continue
        is_strong = (settings.getpriority(name) or 0) >= _STRONG
        if name not in own and _holds_secret(name, value):
            # A project's own secrets, such as a storage key, come with the project.
            if is_strong or name == _HEADERS:
                about["secrets"].append(name)
        elif is_strong:
            about["settings"][name] = value
            if name in own and name in os.environ:
                about["overruled"][name] = os.environ[name]
        else:
            about["weak_settings"][name] = value
    return about


def _lasting_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that hold for later runs too, with paths that hold in any folder."""
    kept = {name: value for name, value in arguments.items() if name not in _ARGUMENTS_OF_ONE_RUN}
    if kept.get("config"):
        kept["config"] = str(Path(kept["config"]).expanduser().absolute())
    schema = kept.get("extract")
    if isinstance(schema, str | Path) and schema not in BUILT_IN:
        path = Path(schema).expanduser()
        if path.is_file():
            kept["extract"] = str(path.absolute())
    return kept


def _users_settings(settings: BaseSettings) -> dict[str, Any]:
    """Return the settings of the project and the command line that JSON can hold."""
    found = {}
    for name in map(str, settings):
        priority = settings.getpriority(name) or 0
        if priority >= _STRONG or _WEAK <= priority < SETTINGS_PRIORITIES["spider"]:
            value = _plain(name, settings)
            if value is not _UNKEPT:
                found[name] = value
    return found


def recall(settings: BaseSettings, about: About) -> None:
    """Lay a crawl's settings under those that are given now."""
    for priority, remembered in ((_WEAK, about["weak_settings"]), (_STRONG, about["settings"])):
        for name, value in remembered.items():
            is_in_environment = name.startswith("OCCAM_") and name in os.environ
            if is_in_environment and os.environ[name] != about["overruled"].get(name):
                continue
            if name in _COMPONENTS:
                value = settings.getdict(name) | _importable(value)
            settings.set(name, value, priority)


def require_secrets(settings: BaseSettings, about: About) -> None:
    """Raise BadInput unless each setting that held a secret has been given again."""
    for name in about["secrets"]:
        if (settings.getpriority(name) or 0) < SETTINGS_PRIORITIES["project"]:
            raise BadInput(
                f"the crawl's {name} held a secret, so it was not stored; give it again with "
                f"-s {name}=..., or give an empty value to go on without it"
            )


def _own_settings(options: Options) -> dict[str, Any]:
    """Return the OCCAM_ settings that were given, with paths that hold in any folder."""
    own = options.model_dump(exclude_unset=True, by_alias=True)
    for name, value in own.items():
        if isinstance(value, Path):
            is_program = name == "OCCAM_BROWSER_PATH" and os.sep not in str(value)
            own[name] = str(value if is_program else value.expanduser().absolute())
    if options.signing_key:  # It has been read by now, so it is a path.
        own["OCCAM_SIGNING_KEY"] = str(key_path(options.signing_key).absolute())
    return own


def _plain(name: str, settings: BaseSettings) -> Any:
    """Return a setting as JSON would hold it, or _UNKEPT if it is an object of the program's."""
    value = settings[name]
    if name in _COMPONENTS:
        orders = settings.getdict(name).items()
        value = {k: v for k, v in orders if isinstance(k, str) and not k.startswith(NAME)}
    elif name == _HEADERS or isinstance(value, BaseSettings):
        value = settings.getdict(name)
    try:
        return json.loads(json.dumps(value, default=os.fspath))
    except (TypeError, ValueError):
        return _UNKEPT


def _holds_secret(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        return name not in _COMPONENTS and any(_holds_secret(k, v) for k, v in value.items())
    if isinstance(value, list):
        return any(_holds_secret(name, each) for each in value)
    is_switch = name.endswith(("_ENABLED", "_DEBUG"))
    return isinstance(value, str) and not is_switch and is_secret(name, value)


def _importable(components: Mapping[str, Any]) -> dict[str, Any]:
    found = {}
    for path, order in components.items():
        try:
            if "." in path and order is not None:
                load_object(path)
            found[path] = order
        except (ImportError, NameError):
            logger.warning("The crawl had the component %s, which cannot be imported now", path)
    return found
