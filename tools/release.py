#!/usr/bin/env python3
"""Build a release archive for this machine: the binary, its man page, completions and licences.

usage: release.py [--licences-only]

The archive goes to target/dist/. It fails if a dependency's licence is not a permissive one, and
--licences-only checks just that.
"""
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PERMISSIVE = {"0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "CDLA-Permissive-2.0", "ISC",
              "MIT", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"}
COMPLETIONS = {"bash": "rutter.bash", "zsh": "_rutter", "fish": "rutter.fish", "powershell": "rutter.ps1"}


def printed(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_permissive(expression: str) -> bool:
    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(inner[0], "MIT" if is_permissive(inner[1]) else "other")
    return any(all(name.strip() in PERMISSIVE for name in choice.split(" AND ")) for choice in re.split(" OR |/", expression))


def notice(package: dict[str, Any]) -> str:
    folder = Path(package["manifest_path"]).parent
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and re.match("licen[sc]e|copying|notice", file.name.lower())]
    texts = "\n".join(file.read_text(errors="replace") for file in files)
    return f"==== {package['name']} {package['version']}: {package['license']}\n{', '.join(package['authors'])}\n\n{texts}\n"


def main() -> None:
    host = printed("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(printed("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    others = [package for package in metadata["packages"] if package["source"]]
    if refused := [f"{one['name']} ({one['license']})" for one in others if not is_permissive(one["license"] or "")]:
        sys.exit(f"These licences need a look: {', '.join(refused)}")
    if sys.argv[1:] == ["--licences-only"]:
        return
    printed("cargo", "build", "--release", "--locked")
    version = next(package["version"] for package in metadata["packages"] if package["name"] == "rutter")
    target = Path(metadata["target_directory"])
    binary = target / "release" / ("rutter.exe" if "windows" in host else "rutter")
    folder = target / "dist" / f"rutter-{version}-{host}"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "completions").mkdir(parents=True)
    for file in (binary, *(ROOT / name for name in ("README.md", "SECURITY.md", "LICENSE-MIT", "LICENSE-APACHE"))):
        shutil.copy(file, folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    (folder / "rutter.1").write_text(printed(str(binary), "man"))
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_text(printed(str(binary), "completions", shell))
    bundled = [file.read_text() for file in sorted((ROOT / "ui/vendor").glob("LICEN*"))]
    (folder / "THIRD-PARTY.txt").write_text("".join([*map(notice, others), *bundled]))
    print(shutil.make_archive(str(folder), "zip" if "windows" in host else "gztar", folder.parent, folder.name))


if __name__ == "__main__":
    main()
