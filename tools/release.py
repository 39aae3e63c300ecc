#!/usr/bin/env python3
"""Build the release packages of one target: an archive, a wheel and two npm packages.

They go to target/dist/. Without --binary, this first makes a release build for this machine. It fails
if a dependency's licence is not a permissive one.
"""
import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import packages

ROOT = Path(__file__).resolve().parent.parent
PERMISSIVE = {"0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "CDLA-Permissive-2.0", "ISC",
              "MIT", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"}
COMPLETIONS = {"bash": "rutter.bash", "zsh": "_rutter", "fish": "rutter.fish", "powershell": "rutter.ps1"}


def printed(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def is_permissive(expression: str) -> bool:
    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(inner[0], "MIT" if is_permissive(inner[1]) else "other")
    return any(all(name.strip() in PERMISSIVE for name in choice.split(" AND ")) for choice in re.split(" OR |/", expression))


def notice(package: dict[str, Any]) -> str:
    folder = Path(package["manifest_path"]).parent
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and re.match("licen[sc]e|copying|notice", file.name.lower())]
    texts = "\n".join(file.read_text("utf-8", errors="replace") for file in files)
    return f"==== {package['name']} {package['version']}: {package['license']}\n{', '.join(package['authors'])}\n\n{texts}\n"


def write_extras(folder: Path, program: Path, libraries: list[dict[str, Any]]) -> None:
    """What an archive holds that is not in the repository."""
    bundled = [file.read_text("utf-8") for file in sorted((ROOT / "ui/vendor").glob("LICEN*"))]
    texts = {f"completions/{name}": printed(str(program), "completions", shell) for shell, name in COMPLETIONS.items()}
    texts["rutter.1"] = printed(str(program), "man")
    texts["THIRD-PARTY.txt"] = "".join([*map(notice, libraries), *bundled])
    (folder / "completions").mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="package this binary, and build none")
    parser.add_argument("--target", choices=packages.PLATFORMS, help="the target of --binary [default: this machine]")
    parser.add_argument("--native", type=Path, help="a rutter that runs here, to print the man page [default: --binary]")
    parser.add_argument("--out", type=Path, help="write to this folder")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--licences-only", action="store_true", help="only check the licences")
    only.add_argument("--extras-only", action="store_true",
                      help="only write the man page, completions and notices, to target/extras/")
    given = parser.parse_args()
    if given.target and not given.binary:
        parser.error("--target needs --binary")
    for file in (given.binary, given.native):
        if file and not file.is_file():
            parser.error(f"{file} is not a file")
    return given


def main() -> None:
    given = arguments()
    target = given.target or printed("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(printed("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target))
    libraries = [package for package in metadata["packages"] if package["source"]]
    if refused := [f"{one['name']} ({one['license']})" for one in libraries if not is_permissive(one["license"] or "")]:
        sys.exit(f"These licences need a look: {', '.join(refused)}")
    if given.licences_only:
        return
    crate = next(package for package in metadata["packages"] if package["name"] == "rutter")
    built = Path(metadata["target_directory"])
    if not given.binary:
        printed("cargo", "build", "--release", "--locked")
    binary = (given.binary or built / "release" / packages.program(target)).resolve()
    native = (given.native or binary).resolve()
    if given.extras_only:
        write_extras(given.out or built / "extras", native, libraries)
        return
    platform = packages.PLATFORMS.get(target)
    if platform and not platform.runs(binary):
        sys.exit(f"{binary} is not a program for {target}")
    out = (given.out or built / "dist").resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / f"rutter-{crate['version']}-{target}"
        write_extras(folder, native, libraries)
        for name in ("README.md", "CHANGELOG.md", "SECURITY.md", "LICENSE-MIT", "LICENSE-APACHE"):
            shutil.copy(ROOT / name, folder)
        shutil.copytree(ROOT / "docs", folder / "docs")
        shutil.copyfile(binary, folder / packages.program(target))
        release = packages.Release(crate, target, folder, out)
        print(packages.archive(release))
        if platform:
            print(packages.wheel(release), *packages.npm(release), sep="\n")


if __name__ == "__main__":
    main()
