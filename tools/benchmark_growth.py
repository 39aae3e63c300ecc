#!/usr/bin/env python3
"""Show how the processor time of commands grows with the size of a vault.

usage: benchmark_growth.py RUTTER [SIZE] [SHAPE...]

Each shape is built at SIZE items (by default 200) and at eight times that, in a scratch home. A
command whose time grows as its input does has a ratio of 8 or less; a quadratic one nears 64.
Exits with 1 if a ratio is above 12.
"""

import hashlib
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from os import environ
from pathlib import Path

FACTOR = 8
WORST_RATIO = 12


class Home:
    """A scratch home with a new vault."""

    def __init__(self, rutter: str, folder: Path) -> None:
        self.rutter, self.folder, self.vault = rutter, folder, folder / "vault"
        self.random = random.Random(1)
        self.vault.mkdir()
        self.run("init --yes")

    def run(self, command: str) -> float:
        """Give the processor time that the command takes, in seconds."""
        variables = {
            "HOME": str(self.folder),
            "PATH": environ["PATH"],
            "RUTTER_OFFLINE": "1",
            "RUTTER_NO_BACKGROUND": "1",
        }
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [self.rutter, *command.split()],
            cwd=self.vault,
            env=variables,
            capture_output=True,
            check=False,
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode > 1:
            sys.exit(f"{command}: {done.stderr.decode()}")
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def write(self, path: str, text: str) -> None:
        (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (self.vault / path).write_text(text)

    def note(self, path: str, body: str, **fields: object) -> None:
        self.write(path, note(body, **fields))

    def words(self, number: int, vocabulary: int = 10**6) -> str:
        """Give made-up words, of which there are `vocabulary`."""
        numbers = (self.random.randrange(vocabulary) for _ in range(number))
        return " ".join(word(one) for one in numbers)

    def propose(self, number: int, section: str) -> None:
        name = f"p{number:07}"
        self.note(f"inbox/a-{name}.proposal.md", section, id=name, created=name, gist=short(name))


def word(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "o" for digit in f"{number:03}")


def short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def note(body: str, **fields: object) -> str:
    lines = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"---\n{lines}---\n\n{body}\n"


def proposals(home: Home, size: int) -> list[str]:
    for number in range(size):
        text = note(f"{home.words(12)} [[n{number + 1}]]", topics=["[[home]]"])
        folder = "private/notes" if number % 5 == 0 else "notes"
        home.propose(number, f"## Create `{folder}/n{number}.md`\n\n````\n{text}````")
    return ["inbox", "inbox p0000001", "reject p0000002", "accept --all", "undo p0000003", "stats"]


def rivals(home: Home, size: int) -> list[str]:
    """Proposals that all change one map, or cite a file that is gone."""
    home.write("notes/map.md", "Map.\n")
    replace = f"## Replace `notes/map.md`, which was {short('Map.' + chr(10))}"
    for number in range(size):
        text = note(home.words(8), sources=[f"notes/gone{number}.md&pin={short(str(number))[:12]}"])
        heading = replace if number % 2 else f"## Create `notes/n{number}.md`"
        home.propose(number, f"{heading}\n\n````\n{'New.' + chr(10) if number % 2 else text}````")
        home.note(f"notes/other{number}.md", home.words(8))
    return ["accept --all"]


def directives(home: Home, size: int) -> list[str]:
    for number in range(size):
        verb = "Always" if number % 2 else "Never"
        rule = f"In this code, {verb.lower()} run the {home.words(4, 30)} tests."
        home.note(f"notes/r{number}.md", rule, type="directive", created="2026-01-01")
        receipt(home, number, f"notes/r{number}.md")
    return ["next", "rethink", "consolidate", "brief", "remember --kind directive Moor"]


def receipt(home: Home, number: int, path: str) -> None:
    name, time = f"r{number:09}", "2026-01-01T00:00:00Z"
    files = [{"path": path, "before": None, "after": short(path)}]
    fields = {"format": 1, "id": name, "time": time, "actor": "user", "reason": "Make"}
    home.write(f"ops/receipts/2026-01/{name}.json", json.dumps(fields | {"files": files}))


def observations(home: Home, size: int) -> list[str]:
    for number in range(size):
        text = f"{home.words(4, 20)} {home.words(8)}"
        home.note(f"ops/observations/o{number}.md", text, type="observation")
    return ["rethink", "rethink --orders", "work", "work show", "next", "evolve"]


def tasks(home: Home, size: int) -> list[str]:
    for number in range(size):
        home.note(f"tasks/t{number}.md", home.words(4), type="task", position=number)
        receipt(home, number, f"tasks/t{number}.md")
    return ["task list", "task done t1", "task reorder t7", "task add Moor", "brief", "next"]


def notes(home: Home, size: int) -> list[str]:
    """Old notes with tags, maps and broken links, whose archiving has been rejected."""
    for number in range(size):
        path, body = f"notes/n{number}.md", f"{home.words(20, 2000)} [[{home.words(1)}]]"
        home.note(path, body, created="2001-01-01", tags=[f"t{number // 6}"])
        home.note(f"notes/m{number}.md", f"[[m{number // 2}]]", type="map")
        rejection = {"format": 1, "proposal": "a", "reason": None, "evidence": []}
        titles = [
            f"Archive {path}, which is old and unused",
            f"Make a map of the 6 notes on t{number}",
        ]
        for title in titles:
            home.write(f"ops/rejected/{short(title)}.json", json.dumps(rejection))
    return ["check", "check --full", "consolidate", "stats", "next"]


def projects(home: Home, size: int) -> list[str]:
    for number in range(size):
        name = f"p{number:09}"
        remotes = [f"example.com/harbour/q{number}"]
        home.note(f"projects/q{number}.md", f"# q{number}", type="project", id=name, remotes=remotes)
        home.note(f"notes/r{number}.md", "Use tabs.", type="directive", project=f"q{number}")
        record = {"type": "session", "format": 1, "project": name, "host": "claude"}
        record |= {"session": f"s{number}", "machine": "m", "date": "2026-01-10T06:00:00Z"}
        home.note(f"ops/sessions/{name}/2026-01-10-060000000-aaaaaa.md", "# q", **record)
    return ["consolidate", "next", "stats", "check"]


def mining(home: Home, size: int) -> list[str]:
    checkout = home.folder / "code"
    subprocess.run(["git", "init", "-q", checkout], check=True)
    remote = ["remote", "add", "origin", "https://example.com/harbour/tides"]
    subprocess.run(["git", "-C", checkout, *remote], check=True)
    for session in range(size // 20):
        lines = []
        for turn in range(20):
            rule = f"No, never use {home.words(2, 40)}. Always use {home.words(2)} instead."
            for role, content in [("assistant", "Done."), ("user", rule)]:
                record = {"type": role, "sessionId": f"s{session}", "cwd": str(checkout)}
                record |= {"uuid": f"{role}{session}-{turn}", "timestamp": "2026-01-01T00:00:00Z"}
                lines.append(json.dumps(record | {"message": {"role": role, "content": content}}))
        home.write(f"../transcripts/s{session}.jsonl", "\n".join(lines) + "\n")
    for number in range(size):
        home.note(f"notes/r{number}.md", f"Never use {home.words(2, 40)}.", type="directive")
    home.run("import --host claude ../transcripts")
    return ["mine --dry-run", "mine", "next", f"mine --limit {size // 4}"]


SHAPES: list[Callable[[Home, int], list[str]]] = [
    proposals,
    rivals,
    directives,
    observations,
    tasks,
    notes,
    projects,
    mining,
]


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rutter = str(Path(sys.argv[1]).resolve())
    size, named = int(sys.argv[2]) if len(sys.argv) > 2 else 200, sys.argv[3:]
    worst = 0.0
    for shape in (one for one in SHAPES if not named or one.__name__ in named):
        times = []
        for items in [size, FACTOR * size]:
            with tempfile.TemporaryDirectory() as folder:
                home = Home(rutter, Path(folder))
                times.append([(command, home.run(command)) for command in shape(home, items)])
        for (_, small), (command, large) in zip(*times, strict=True):
            worst = max(worst, large / small)
            figures = f"{small:7.2f} s {large:7.2f} s {large / small:5.1f}"
            print(f"{shape.__name__:13}{command:32}{figures}", flush=True)
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
