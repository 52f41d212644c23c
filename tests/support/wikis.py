"""Debian's DokuWiki and MediaWiki, each with a few pages and their old revisions."""

import os
import subprocess
import time
from contextlib import contextmanager

from tests.support.pages import prose
from tests.support.system import require, require_path, running
from tests.support.web import free_port

OLD = "An old revision said that the harbour is closed."


def _php(port, root, **options):
    command = [require("php", "php-cli"), "-S", f"127.0.0.1:{port}", "-t", root]
    return running(command, port, **options)


@contextmanager
def dokuwiki(folder, names):
    """Yield its URL. `start` links to the other pages."""
    source, root = require_path("/usr/share/dokuwiki", "dokuwiki"), folder / "dokuwiki"
    subprocess.run(["cp", "-rL", source, root], check=False, stderr=subprocess.DEVNULL)
    data, conf = folder / "data", folder / "conf"
    subprocess.run(["cp", "-rL", "/etc/dokuwiki", conf], check=False, stderr=subprocess.DEVNULL)
    for name in "pages attic media media_attic media_meta meta cache index locks tmp log".split():  # noqa: SIM905
        (data / name).mkdir(parents=True)
    (root / "inc/preload.php").write_text(f"<?php define('DOKU_CONF', '{conf}/');")
    (conf / "local.php").write_text(
        f"<?php $conf['savedir'] = '{data}'; $conf['useacl'] = 0; $conf['indexdelay'] = 0;"
        "$conf['updatecheck'] = 0; $conf['dnslookups'] = 0;"
    )
    links = "".join(f"  * [[{name}]]\n" for name in names)
    for is_old in (True, False):
        for name in ("start", *names):
            text = OLD if is_old else _DOKU.format(prose(name), name=name, links=links)
            (folder / "text").write_text(text)
            commit = ["bin/dwpage.php", "commit", "-m", "Edit", folder / "text", name]
            subprocess.run(["php", *commit], cwd=root, check=True, capture_output=True)
        time.sleep(1.1)  # A revision is named by its second.
    with _php(port := free_port(), root):
        yield f"http://127.0.0.1:{port}/doku.php"


@contextmanager
def mediawiki(folder, names):
    """Yield its URL. The main page links to the others."""
    root, port = require_path("/usr/share/mediawiki", "mediawiki"), free_port()
    (folder / "wiki").mkdir()
    env = os.environ | {"MW_CONFIG_FILE": str(folder / "wiki/LocalSettings.php")}

    def script(name, *arguments, **options):
        command = [require("php", "php-cli"), root / f"maintenance/{name}.php", *arguments]
        subprocess.run(command, check=True, capture_output=True, text=True, **options)

    script(
        "install",
        *("--dbtype=sqlite", f"--dbpath={folder}/wiki", f"--confpath={folder}/wiki"),
        *(f"--server=http://127.0.0.1:{port}", "--scriptpath=", "--pass=harbour-and-tides"),
        *("Harbour", "Admin"),
        env=env,
    )
    links = "".join(f"* [[{name}]]\n" for name in names)
    for name in ("Main Page", *names):
        for text in (OLD, _MEDIA.replace("PROSE", prose(name)).replace("LINKS", links)):
            script("edit", name, input=text, env=env)
    with _php(port, root, env=env):
        yield f"http://127.0.0.1:{port}/index.php"


_DOKU = """====== About {name} ======
{0}
===== Fares =====
^ Route ^ Fare ^
| Quay to island | 12 |
| Island to quay | 14 |

Bring a coat.((It is cold on deck.))
<code>ferry --list</code>
===== See also =====
{links}"""
_MEDIA = """PROSE
== Terms ==
; Neap
: A small tide.
; Spring
: A large one.
== Fares ==
{| class="wikitable"
! Route !! Fare
|-
| Quay to island || 12
|}
Bring a coat.
=== Dogs ===
Yes.
== See also ==
LINKS"""
