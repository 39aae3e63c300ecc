"""The formats that a release comes in: an archive, a wheel and npm packages, each with the binary inside."""
import base64
import hashlib
import io
import json
import re
import stat
import sys
import tarfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# On PyPI, `rutter` is another project.
NAME = "rutter-memory"
LICENCES = ("LICENSE-MIT", "LICENSE-APACHE", "THIRD-PARTY.txt")
LAUNCHER = Path(__file__).resolve().parent / "npm/rutter.js"
Files = dict[str, bytes]


@dataclass(frozen=True)
class Platform:
    os: str  # As Node names it, and `cpu` too.
    cpu: str
    wheel_tag: str
    header: bytes  # A pattern for the executable format and its processor.

    def runs(self, binary: Path) -> bool:
        with binary.open("rb") as file:
            return re.match(self.header, file.read(4096), re.DOTALL) is not None


# The versions of macOS are the oldest that rustc builds for by default.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_{glibc}_x86_64", rb"\x7fELF.{14}\x3e\x00"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_{glibc}_aarch64", rb"\x7fELF.{14}\xb7\x00"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_10_12_x86_64", rb"\xcf\xfa\xed\xfe\x07\x00\x00\x01"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64", rb"\xcf\xfa\xed\xfe\x0c\x00\x00\x01"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64", rb"MZ.*PE\x00\x00\x64\x86"),
    "x86_64-pc-windows-gnu": Platform("win32", "x64", "win_amd64", rb"MZ.*PE\x00\x00\x64\x86"),
}


def program(target: str) -> str:
    return "rutter.exe" if "windows" in target else "rutter"


@dataclass(frozen=True)
class Release:
    crate: dict[str, Any]  # From `cargo metadata`.
    target: str
    folder: Path  # What the archive holds.
    out: Path

    def read(self, *names: str) -> Files:
        return {name: (self.folder / name).read_bytes() for name in names}

    def binary(self) -> bytes:
        return (self.folder / program(self.target)).read_bytes()


def below(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def mode(name: str) -> int:
    return 0o755 if name.rpartition("/")[2] in ("rutter", "rutter.exe", LAUNCHER.name) else 0o644


def write_tar(path: Path, files: Files) -> Path:
    with tarfile.open(path, "w:gz", compresslevel=6) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(content), mode(name), int(time.time())
            tar.addfile(entry, io.BytesIO(content))
    return path


def write_zip(path: Path, files: Files) -> Path:
    with zipfile.ZipFile(path, "w") as zipped:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            # pip makes a script executable only if its entry is a regular file with that mode.
            entry.external_attr = (stat.S_IFREG | mode(name)) << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def archive(release: Release) -> Path:
    folder = release.folder
    names = [file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.is_file()]
    files = below(folder.name, release.read(*names))
    if "windows" in release.target:
        return write_zip(release.out / f"{folder.name}.zip", files)
    return write_tar(release.out / f"{folder.name}.tar.gz", files)


def python_version(version: str) -> str:
    parts = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(a|b|rc)(?:lpha|eta)?\.(\d+))?", version)
    if not parts:
        sys.exit(f"A wheel cannot have the version {version}. End a prerelease in -alpha.N, -beta.N or -rc.N.")
    return "".join(parts.groups(""))


def wheel(release: Release) -> Path:
    """The binary is the wheel's one script, so no Python runs when it does."""
    crate, binary = release.crate, release.binary()
    # The newest symbol version that the binary asks for; pip knows no tag below 2.17 for ARM.
    glibc = max([17, *map(int, re.findall(rb"\x00GLIBC_2\.(\d+)(?=[.\x00])", binary))])
    tag = f"py3-none-{PLATFORMS[release.target].wheel_tag.format(glibc=glibc)}"
    version = python_version(crate["version"])
    stem = f"{NAME.replace('-', '_')}-{version}"
    fields = ["Metadata-Version: 2.4", f"Name: {NAME}", f"Version: {version}", f"Summary: {crate['description']}",
              f"Keywords: {','.join(crate['keywords'])}", f"License-Expression: {crate['license']}",
              *(f"License-File: {name}" for name in LICENCES), "Description-Content-Type: text/markdown"]
    if crate["repository"]:
        fields.append(f"Project-URL: Repository, {crate['repository']}")
    files = {f"{stem}.data/scripts/{program(release.target)}": binary} | below(f"{stem}.dist-info", {
        **below("licenses", release.read(*LICENCES)),
        "METADATA": "\n".join([*fields, "", ""]).encode() + (release.folder / "README.md").read_bytes(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: rutter\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    })
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    return write_zip(release.out / f"{stem}-{tag}.whl", files)


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def npm(release: Release) -> list[Path]:
    """This platform's package, and the launcher's. npm installs the one optional dependency that fits."""
    crate, platform = release.crate, PLATFORMS[release.target]

    def pack(name: str, fields: dict[str, object], files: Files) -> Path:
        shared = {key: crate[key] for key in ("version", "description", "keywords", "license", "repository") if crate[key]}
        manifest = json.dumps({"name": name, **shared, **fields}, indent=2) + "\n"
        return write_tar(release.out / f"{name}-{crate['version']}.tgz",
                         below("package", {"package.json": manifest.encode(), **files}))

    libc = {"libc": ["glibc"]} if platform.os == "linux" else {}
    carriers = {f"{NAME}-{one.os}-{one.cpu}": crate["version"] for one in PLATFORMS.values()}
    return [
        pack(f"{NAME}-{platform.os}-{platform.cpu}",
             {"os": [platform.os], "cpu": [platform.cpu], **libc, "preferUnplugged": True},
             {program(release.target): release.binary(), **release.read(*LICENCES)}),
        pack(NAME, {"bin": {"rutter": LAUNCHER.name}, "engines": {"node": ">=18"}, "optionalDependencies": carriers},
             {LAUNCHER.name: LAUNCHER.read_text("utf-8").encode(),
              **release.read("README.md", "LICENSE-MIT", "LICENSE-APACHE")}),
    ]
