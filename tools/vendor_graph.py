#!/usr/bin/env python3
"""Refreshes ui/vendor/ from the force-graph that ui/package.json names.

To upgrade, change the version there, run this, and run the browser tests.
"""

import base64
import hashlib
import json
import re
import subprocess
from pathlib import Path

UI = Path(__file__).resolve().parent.parent / "ui"
MODULES = UI / "node_modules"
LIBRARY = "force-graph"
# The argument of the bundle's style injector.
STYLE = re.compile(r'createTextNode\(\w+\)\)\}\}\(("(?:[^"\\]|\\.)*")\)')


def bundled(name: str) -> set[str]:
    """The package and all that it depends on."""
    manifest = json.loads((MODULES / name / "package.json").read_text())
    return {name}.union(*map(bundled, manifest.get("dependencies", {})))


def licence(name: str) -> str:
    folder = MODULES / name
    files = [file for file in folder.iterdir() if file.name.lower().startswith("licen")]
    if files:
        return f"== {name} ==\n\n{min(files).read_text().strip()}\n"
    manifest = json.loads((folder / "package.json").read_text())
    return f"== {name} ==\n\n{manifest['license']} licence, by {manifest['author']}.\n"


def policy_source(style: str) -> str:
    """How a content security policy allows one inline style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()}'"


def main() -> None:
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=UI, check=True)
    script = (MODULES / LIBRARY / "dist" / "force-graph.min.js").read_text()
    styles = [json.loads(literal) for literal in STYLE.findall(script)]
    if not styles or "</script" in script.lower() or "<!--" in script:
        raise SystemExit("the bundle has changed shape: its styles were not found, or it cannot be inlined")
    vendor = UI / "vendor"
    (vendor / "force-graph.min.js").write_text(script)
    # Each style element is added empty, and then filled.
    (vendor / "style-hashes.txt").write_text(" ".join(map(policy_source, ["", *styles])) + "\n")
    (vendor / "LICENSES.txt").write_text("\n".join(map(licence, sorted(bundled(LIBRARY)))))


if __name__ == "__main__":
    main()
