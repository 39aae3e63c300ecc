#!/usr/bin/env python3
"""Time rutter with 100 sessions and commits, and with 10,000 sessions and 100,000 commits, in one run.

usage: benchmark_archive.py RUTTER VAULT [FOLDER]

All of them are of one project, and are made of VAULT's paragraphs. Each session is a generated Claude
Code transcript of eight turns, with an edit and a failure that it gets past. The home vault is a new
one, and searches are by keyword, so no passage needs a vector; hooks use the model if it is installed.
`rg -il` reads VAULT. With FOLDER, the two homes are kept there for the next run. Linux only.
"""
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import scratch

SIZES, TURNS, FILES, ROUNDS = ((100, 100), (10_000, 100_000)), 8, 50, 15
QUESTION = "what did we decide about review storage?"
ERROR = "dial tcp 127.0.0.1:5432: connect: connection refused"
WARNING = "Never run make reseed here, it wipes staging."
Record = tuple[str, dict[str, Any]]


def shell(command: str) -> dict[str, Any]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def tool(name: str, given: dict[str, str], error: str = "") -> list[Record]:
    call = str(uuid.uuid4())
    result = {"type": "tool_result", "tool_use_id": call, "is_error": bool(error), "content": error or "ok"}
    return [("assistant", {"type": "tool_use", "id": call, "name": name, "input": given}), ("user", result)]


def transcript(number: int, repo: Path, paragraphs: Iterator[str]) -> str:
    session, start = str(uuid.UUID(int=number << 96)), datetime.now(UTC) - timedelta(hours=number + 3)
    blocks: list[Record] = [(role, {"type": "text", "text": next(paragraphs)}) for role in ["user", "assistant"] * TURNS]
    blocks[1:1] = [*tool("Bash", {"command": "make test"}, f"Exit code 1\n{ERROR}"), *tool("Bash", {"command": "make db"}),
                   *tool("Bash", {"command": "make test"}), *tool("Edit", {"file_path": f"{repo}/{number % FILES}.rs"})]
    blocks += [("user", {"type": "text", "text": WARNING})] * (number == 50)
    records = [{"type": role, "sessionId": session, "uuid": f"{session}-{index}", "cwd": str(repo), "gitBranch": "main",
                "timestamp": (start + timedelta(minutes=index)).isoformat(), "message": {"role": role, "content": [block]}}
               for index, (role, block) in enumerate(blocks)]
    return "".join(json.dumps(record) + "\n" for record in records)


def prepare(rutter: str, home: Path, sessions: int, commits: int, paragraphs: list[str]) -> None:
    repo, texts = home / "repo", itertools.cycle(paragraphs)
    for folder in (repo, home / "transcripts"):
        folder.mkdir(parents=True)
    for number in range(sessions):
        (home / f"transcripts/{number}.jsonl").write_text(transcript(number, repo, texts))
    stream = []
    for number, text in zip(range(commits), texts, strict=False):
        message = f"{' '.join(text.split()[:8])}\n\n{text}"
        stream.append(f"commit refs/heads/main\ncommitter dev <dev@example.com> {1_600_000_000 + 600 * number} +0000\n"
                      f"data {len(message.encode())}\n{message}\nM 644 inline {number % FILES}.rs\ndata 7\n{number:06}\n\n")
    scratch.run(["git", "init", "-q", "-b", "main"], repo, home)
    scratch.run(["git", "remote", "add", "origin", "git@example.com:bench/repo.git"], repo, home)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream), text=True, cwd=repo,
                   env=scratch.environment(home), check=True)
    scratch.run(["git", "reset", "-q", "--hard"], repo, home)
    (repo / "0.rs").write_text("unfinished")
    scratch.run([rutter, "init", str(home / "vault"), "--yes"], repo, home)


def hook(rutter: str, event: str, fields: dict[str, Any], speaks: bool | None, home: Path) -> None:
    """In a new session, so that nothing is left out for having been shown."""
    payload = {"hook_event_name": event, "session_id": str(uuid.uuid4()), "cwd": str(home / "repo"), **fields}
    done = subprocess.run([rutter, "hook", "--host", "claude"], input=json.dumps(payload), env=scratch.environment(home),
                          text=True, capture_output=True, check=True)
    if speaks is not None and bool(done.stdout) != speaks:
        sys.exit(f"{event} should {'' if speaks else 'not '}have spoken in {home}")


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    rutter, vault = os.path.abspath(sys.argv[1]), Path(sys.argv[2]).resolve()
    texts = (file.read_text() for file in sorted(vault.rglob("*.md")))
    paragraphs = [one for text in texts for one in text.split("\n\n") if 80 < len(one) < 1_000]
    with tempfile.TemporaryDirectory() as work:
        homes = {size: Path(sys.argv[3] if sys.argv[3:] else work, str(size[0])).resolve() for size in SIZES}
        for size, home in homes.items():
            if not home.exists():
                prepare(rutter, home, *size, paragraphs)
        print("| Milliseconds |", " | ".join(f"{s:,} sessions, {c:,} commits" for s, c in SIZES), "| Ratio | Of `rg -il` |")
        print("|---|---|---|---|---|")

        def report(label: str, rounds: int, command: Callable[[Path], object]) -> None:
            contenders: dict[str, Callable[[], object]] = {str(size): partial(command, home) for size, home in homes.items()}
            contenders["rg"] = partial(scratch.run, ["rg", "-il", "storage", "."], vault, Path(work))
            few, many, grep = scratch.medians(rounds, contenders, lambda: time.sleep(0.05)).values()
            print(f"| {label} | {few * 1000:,.0f} | {many * 1000:,.0f} | {many / few:.1f} | {many / grep:.2f} |", flush=True)

        def run(*arguments: str) -> Callable[[Path], object]:
            return lambda home: scratch.run([rutter, *arguments], home / "repo", home)

        report("`import`", 1, run("import", "--host", "claude", "../transcripts"))
        report("`index --keyword`", 1, run("index", "--keyword"))
        report("`search`", ROUNDS, run("search", "--mode=keyword", QUESTION))
        report("`search --scope curated`", ROUNDS, run("search", "--mode=keyword", "--scope=curated", QUESTION))
        report("`sessions`", ROUNDS, run("sessions"))
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "new.rs"}}
        events: list[tuple[str, str, dict[str, Any], bool | None]] = [
            ("Start", "SessionStart", {}, True),
            ("A prompt that recalls", "UserPromptSubmit", {"prompt": paragraphs[5][:300]}, True),
            ("A short question", "UserPromptSubmit", {"prompt": QUESTION}, None),
            ("A prompt that says nothing", "UserPromptSubmit", {"prompt": "commit this"}, False),
            ("Before a command", "PreToolUse", shell("make test"), False),
            ("Before a command, with a warning", "PreToolUse", shell("make reseed"), True),
            ("Before an edit", "PreToolUse", edit, False),
            ("After a command", "PostToolUse", {**shell("make test"), "tool_response": {"stdout": "ok"}}, False),
            ("After a failure, with a remedy", "PostToolUseFailure", {**shell("make test"), "error": f"Exit code 1\n{ERROR}"}, True),
            ("After compaction", "SessionStart", {"source": "compact"}, None),
            ("End", "SessionEnd", {}, False),
        ]
        for label, event, fields, speaks in events:
            report(label, ROUNDS, partial(hook, rutter, event, fields, speaks))


if __name__ == "__main__":
    main()
