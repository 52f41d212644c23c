"""Under Scrapyd, a deployed egg of this project goes before the installed copy.

Scrapyd puts an egg last on sys.path. The installed copy, which brings the dependencies and serves
projects that use the add-on, would hide the egg's own code and playbooks.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def give_way_to_egg(package: str, own_file: str) -> bool:
    """Put the egg's package in the place of the one being imported. Return whether there is one."""
    eggs = [path for path in sys.path if path.endswith(".egg")]
    spec = PathFinder.find_spec(package, eggs) if "SCRAPY_PROJECT" in os.environ else None
    if not (spec and spec.loader and spec.origin) or spec.origin == own_file:
        return False
    egg = next(path for path in eggs if spec.origin.startswith(path))
    sys.path.insert(0, egg)  # The analysis workers go by it.
    del sys.modules[__name__]
    sys.modules[package] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])
    return True
