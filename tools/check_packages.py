#!/usr/bin/env python3
"""Install each release package in a scratch home, away from the checkout, and run the tour with it.

It also checks that exit codes and signals pass through, and that the hooks which `connect` writes
run the binary itself. The packages are installed from their files, with no registry.
"""
import argparse
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import packages
import scratch

ROOT = Path(__file__).resolve().parent.parent
IS_WINDOWS = os.name == "nt"
PROGRAM = "rutter.exe" if IS_WINDOWS else "rutter"
WINDOWS_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP")
ARCHIVED = ("README.md", "SECURITY.md", *packages.LICENCES, "docs/index.md", "rutter.1", "completions/rutter.bash")
USAGE_ERROR = 2


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


def only(folder: Path, *patterns: str) -> str:
    found = [file for pattern in patterns for file in folder.glob(pattern)]
    require(len(found) == 1, f"{folder} must hold one {' or '.join(patterns)}, and holds {len(found)}")
    return str(found[0])


class User:
    """Someone with an empty home."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.variables = scratch.environment(home)
        if IS_WINDOWS:
            self.variables |= {name: os.environ[name] for name in WINDOWS_VARIABLES} | {"USERPROFILE": str(home)}

    def run(self, *command: str | Path, code: int = 0) -> str:
        done = subprocess.run(command, cwd=self.home, env=self.variables, stdin=subprocess.DEVNULL,
                              capture_output=True, encoding="utf-8", errors="replace", check=False)
        require(done.returncode == code,
                f"{shlex.join(map(str, command))} exited with {done.returncode}, not {code}:\n{done.stdout}{done.stderr}")
        return done.stdout


def install_archive(user: User, folder: Path) -> Path:
    shutil.unpack_archive(only(folder, "rutter-*.tar.gz", "rutter-*.zip"), user.home / "unpacked")
    program = Path(only(user.home / "unpacked", PROGRAM, f"*/{PROGRAM}"))
    for name in ARCHIVED:
        require((program.parent / name).is_file(), f"the archive lacks {name}")
    return program


def install_wheel(user: User, folder: Path) -> Path:
    user.run(sys.executable, "-m", "venv", "venv")
    scripts = user.home / "venv" / ("Scripts" if IS_WINDOWS else "bin")
    user.run(scripts / "python", "-m", "pip", "install", "--no-index", only(folder, "*.whl"))
    return scripts / PROGRAM


def install_npm(user: User, folder: Path) -> Path:
    tarballs = [only(folder, f"{packages.NAME}-{start}*.tgz") for start in ("[0-9]", "[a-z]")]
    prefix = user.home / "npm"
    user.run(shutil.which("npm") or "npm", "install", "--global", "--prefix", prefix, "--offline", "--ignore-scripts",
             "--no-audit", "--no-fund", *tarballs)
    return prefix / ("rutter.cmd" if IS_WINDOWS else "bin/rutter")


def install_git(user: User, _: Path) -> Path:
    """Cargo keeps the caller's environment, which has its toolchain and its registry."""
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    subprocess.run(["cargo", "install", "--locked", "--git", ROOT.as_uri(), "--rev", commit, "--root", "cargo", "rutter"],
                   cwd=user.home, check=True)
    return user.home / "cargo/bin" / PROGRAM


def check_hook(user: User, program: Path) -> None:
    user.run(program, "init", "vault", "--yes")
    user.run(program, "connect", "claude")
    settings = json.loads((user.home / ".claude/settings.json").read_text("utf-8"))
    called = Path(shlex.split(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])[0])
    require(called.resolve().is_relative_to(user.home), f"the hook runs {called}, which this package did not install")
    require(any(platform.runs(called) for platform in packages.PLATFORMS.values()), f"the hook runs a script, {called}")
    user.run(called, "--version")


def check_signal(user: User, program: Path, number: signal.Signals) -> None:
    with subprocess.Popen([program, "mcp"], cwd=user.home, env=user.variables, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as server:
        assert server.stdin and server.stdout
        ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
        server.stdin.write(ping)
        require(server.stdout.readline(), f"{program} mcp did not answer")
        server.send_signal(number)
        require(server.wait(30) == -number, f"{program} exited with {server.returncode} on {number.name}")
        try:
            server.stdin.write(ping)
        except BrokenPipeError:
            return
        sys.exit(f"the binary outlived {program} on {number.name}")


def check(user: User, program: Path) -> None:
    user.variables["PATH"] = f"{program.parent}{os.pathsep}{user.variables['PATH']}"
    require("That is the loop" in user.run(program, "tour"), f"the tour of {program} stopped early")
    user.run(program, "--no-such-flag", code=USAGE_ERROR)
    check_hook(user, program)
    if not IS_WINDOWS:
        for number in (signal.SIGTERM, signal.SIGINT):
            check_signal(user, program, number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the packages of this machine's target, from release.py")
    parser.add_argument("--cargo-install", action="store_true",
                        help="also `cargo install --git` this repository's HEAD, which is a release build")
    given = parser.parse_args()
    # A shell's background job ignores SIGINT, and would hand that down to the programs.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    ways: dict[str, Callable[[User, Path], Path]] = {"archive": install_archive, "wheel": install_wheel, "npm": install_npm}
    if given.cargo_install:
        ways["cargo install"] = install_git
    for name, install in ways.items():
        with tempfile.TemporaryDirectory(prefix="rutter-package-") as home:
            user = User(Path(home).resolve())
            check(user, install(user, given.folder.resolve()))
        print(f"{name}: ok", flush=True)


if __name__ == "__main__":
    main()
