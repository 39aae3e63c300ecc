"""Replays strace's record of a command on a model of a disk that keeps only what was flushed.

A file's bytes last once the file is flushed. A name lasts once its folder is flushed.
"""
import random
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .faults import CALLS

STRACE = ["strace", "-f", "-b", "execve", "-y", "-xx", "-s", "100000000", "-e", f"trace={CALLS},lseek"]


@dataclass(eq=False)
class File:
    content: bytes = b""
    flushed: bytes = b""


@dataclass(eq=False)
class Folder:
    names: dict[str, "Node"] = field(default_factory=dict)
    # What the folder held at its last flush, and after each change since.
    history: list[dict[str, "Node"]] = field(default_factory=lambda: [{}])


Node = File | Folder


@dataclass
class Outage:
    """Which of a folder's unflushed states a power cut leaves, and which bytes of a file."""
    name: str
    names: Callable[[Folder], dict[str, Node]]
    content: Callable[[File], bytes]


NO_OUTAGE = Outage("nothing lost", lambda folder: folder.names, lambda file: file.content)


def outages(chance: random.Random) -> list[Outage]:
    def torn(file: File) -> bytes:
        if file.content == file.flushed:
            return file.content
        return chance.choice([file.flushed, file.content, file.content[:len(file.content) // 2], bytes(len(file.content))])

    return [Outage("all that is unflushed lost", lambda folder: folder.history[0], lambda file: file.flushed),
            Outage("unflushed bytes lost", lambda folder: folder.names, lambda file: file.flushed),
            Outage("some of each lost", lambda folder: chance.choice(folder.history), torn)]


def load(path: Path) -> Node:
    if not path.is_dir():
        return File(path.read_bytes(), path.read_bytes())
    names = {entry.name: load(entry) for entry in path.iterdir()}
    return Folder(names, [dict(names)])


def unescaped(text: str) -> bytes:
    return bytes.fromhex(text.replace("\\x", ""))


def calls_in(log: str) -> Iterator[tuple[str, str, str]]:
    """The name, arguments and result of each call that succeeded."""
    begun: dict[str, str] = {}
    for thread, line in re.findall(r"^(\d+) +(.*)", log, re.MULTILINE):
        if line.endswith(" <unfinished ...>"):
            begun[thread] = line.removesuffix(" <unfinished ...>")
        elif call := re.fullmatch(r"(\w+)\((.*)\) += (\d.*)", line if line[0] != "<"
                                  else begun.pop(thread, "") + line.partition(" resumed>")[2]):
            yield call[1], call[2], call[3]


class Disk:
    def __init__(self, home: Path) -> None:
        self.home, self.root = home, load(home)
        # By descriptor: what is open, and the place of the next write, or None to append.
        self.open: dict[int, tuple[Node, int | None]] = {}

    def folder_of(self, path: Path) -> Folder:
        node = self.root
        for part in path.parent.relative_to(self.home).parts:
            assert isinstance(node, Folder)
            node = node.names[part]
        assert isinstance(node, Folder)
        return node

    def find(self, path: Path) -> Node | None:
        return self.root if path == self.home else self.folder_of(path).names.get(path.name)

    def name(self, changes: dict[Path, Node | None]) -> None:
        """One step, which within a folder lasts whole or not at all."""
        folders = {path: self.folder_of(path) for path in changes}
        for path, node in changes.items():
            if node:
                folders[path].names[path.name] = node
            else:
                del folders[path].names[path.name]
        for folder in set(folders.values()):
            folder.history.append(dict(folder.names))

    def replay(self, log: str) -> Iterator[str]:
        """Stops after each call that changes or flushes something in the home, and names it."""
        for call, arguments, result in calls_in(log):
            places = [Path(unescaped(place).decode()) for place in re.findall(r"<((?:\\x..)+)>", arguments)]
            if call.startswith("open"):
                path = Path(unescaped(result.partition("<")[2].partition(">")[0]).decode())
                is_change = self.opened(int(result.partition("<")[0]), path, arguments)
            elif re.fullmatch("(rename|unlink|mkdir|rmdir|link).*", call):
                named = re.findall(r'(?:<((?:\\x..)+)>, )?"((?:\\x..)*)"', arguments)
                paths = [Path(unescaped(base).decode() or self.home, unescaped(name).decode()) for base, name in named]
                path = paths[-1]
                is_change = path.is_relative_to(self.home) and self.renamed(call, paths, arguments)
            elif places and places[0].is_relative_to(self.home):
                path, is_change = places[0], self.used(call, int(arguments.partition("<")[0]), arguments, result)
            else:
                continue
            if is_change:
                yield f"{call} of {path.relative_to(self.home)}"

    def opened(self, descriptor: int, path: Path, flags: str) -> bool:
        if not path.is_relative_to(self.home):
            return False
        found = self.find(path)
        node = found or File()
        if not found:
            self.name({path: node})
        if isinstance(node, File) and "O_TRUNC" in flags:
            node.content = b""
        self.open[descriptor] = node, None if "O_APPEND" in flags else 0
        return not found or "O_TRUNC" in flags

    def renamed(self, call: str, paths: list[Path], flags: str) -> bool:
        first, last = paths[0], paths[-1]
        if call.startswith("rename"):
            self.name({first: self.find(last) if "RENAME_EXCHANGE" in flags else None, last: self.find(first)})
        else:
            self.name({last: Folder() if call.startswith("mkdir") else self.find(first) if call.startswith("link") else None})
        return True

    def used(self, call: str, descriptor: int, arguments: str, result: str) -> bool:
        node, place = self.open[descriptor]
        if call in ("fsync", "fdatasync"):
            if isinstance(node, File):
                node.flushed = node.content
            else:
                node.history = [dict(node.names)]
        elif call == "lseek":
            self.open[descriptor] = node, place if place is None else int(result)
            return False
        elif call in ("write", "writev") and isinstance(node, File):
            written = b"".join(map(unescaped, re.findall(r'"((?:\\x..)*)"', arguments)))[:int(result)]
            start = len(node.content) if place is None else place
            node.content = node.content[:start].ljust(start, b"\0") + written + node.content[start + len(written):]
            self.open[descriptor] = node, place if place is None else start + len(written)
        else:
            return False
        return True

    def after(self, outage: Outage) -> dict[str, bytes | None]:
        """Each path that is left, with its bytes unless it is a folder."""
        def below(node: Node, path: Path) -> Iterator[tuple[str, bytes | None]]:
            yield str(path), outage.content(node) if isinstance(node, File) else None
            if isinstance(node, Folder):
                for name, inner in sorted(outage.names(node).items()):
                    yield from below(inner, path / name)

        return dict(below(self.root, Path()))

    def restore(self, state: dict[str, bytes | None]) -> None:
        shutil.rmtree(self.home)
        for path, content in state.items():
            if content is None:
                (self.home / path).mkdir()
            else:
                (self.home / path).write_bytes(content)
