"""Sites that mdBook and Docusaurus really build. Each function returns the folder to serve."""

import shutil
from pathlib import Path

from tests.support.system import require, run_tool

_DOCS = Path(__file__).parents[2] / "docs"
_MOORING = """# Mooring

Tie up fore and aft, and leave slack for the tide.[^slack]

- [x] Hang the fenders
- [ ] Coil the lines

<details>
<summary>If the berth dries</summary>

Lean the boat towards the wall.

</details>

[^slack]: Allow three times the range.

"""
_MDBOOK_ONLY = """```rust
# fn moor(berth: u8) {}
moor(4);
```

> [!WARNING]
> The inner basin closes at dusk.
"""
_DOCUSAURUS_ONLY = """import Tabs from '@theme/Tabs';
import TabItem from '@theme/TabItem';

<Tabs>
<TabItem value="npm" label="npm">

```bash title="With npm" showLineNumbers
npm add rope
npm test
```

</TabItem>
<TabItem value="yarn" label="Yarn">

```bash
yarn add rope
```

</TabItem>
</Tabs>

:::warning

The inner basin closes at dusk.

:::
"""


def mdbook(folder):
    """Make a book of this project's manual. mdBook comes from conda-forge, if it is not there."""
    program = shutil.which("mdbook")
    if not program:
        create = [require("micromamba"), "create", "-y", "-p", folder / "env"]
        run_tool([*create, "-c", "conda-forge", "mdbook=0.5"], folder)
        program = folder / "env/bin/mdbook"
    source = shutil.copytree(_DOCS, folder / "src")
    (source / "mooring.md").write_text(_MOORING + _MDBOOK_ONLY)
    chapters = [f"- [{page.stem.title()}]({page.name})\n" for page in sorted(source.glob("*.md"))]
    (source / "SUMMARY.md").write_text("".join(chapters))
    (folder / "book.toml").write_text('[book]\ntitle = "Harbour"\n')
    run_tool([program, "build"], folder)
    return folder / "book"


def docusaurus(folder):
    """Build the classic template, with its docs and its blog, and one more page."""
    create = [require("npm"), "exec", "--yes", "--", "create-docusaurus@3.10.2", "docusaurus"]
    run_tool(
        [*create, "classic", "--javascript", "--skip-install", "--package-manager", "npm"], folder
    )
    site = folder / "docusaurus"
    (site / "docs/mooring.mdx").write_text(_MOORING + _DOCUSAURUS_ONLY)
    run_tool(["npm", "install", "--no-audit", "--no-fund", "--omit=dev"], site)
    run_tool(["npm", "run", "build"], site)
    return site / "build"
