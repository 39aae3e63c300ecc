#!/usr/bin/env python3
"""Time rutter with an archive of 100 sessions and with one of 10,000, in one run.

usage: benchmark_archive.py RUTTER VAULT

Each session is a generated Claude Code transcript of eight turns, made of VAULT's paragraphs. The home
vault is a new one, and searches are by keyword, so no passage needs a vector. Linux only.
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

import scratch

SIZES, TURNS, ROUNDS = (100, 10_000), 8, 15
QUESTION = "what did we decide about review storage?"


def transcript(number: int, folder: Path, paragraphs: Iterator[str]) -> str:
    session, start = str(uuid.UUID(int=number << 96)), datetime.now(UTC) - timedelta(hours=number + 3)
    records = [{"type": role, "sessionId": session, "uuid": f"{session}-{index}", "cwd": str(folder),
                "timestamp": (start + timedelta(minutes=index)).isoformat(),
                "message": {"role": role, "content": [{"type": "text", "text": next(paragraphs)}]}}
               for index, role in enumerate(["user", "assistant"] * TURNS)]
    return "".join(json.dumps(record) + "\n" for record in records)


def hook(rutter: str, home: Path, event: str) -> None:
    payload = {"hook_event_name": event, "session_id": "timed", "cwd": str(home), "prompt": QUESTION}
    subprocess.run([rutter, "hook", "--host", "claude"], input=json.dumps(payload), env=scratch.environment(home),
                   text=True, capture_output=True, check=True)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rutter, texts = os.path.abspath(sys.argv[1]), (file.read_text() for file in sorted(Path(sys.argv[2]).rglob("*.md")))
    paragraphs = itertools.cycle([one for text in texts for one in text.split("\n\n") if 80 < len(one) < 1_000])
    with tempfile.TemporaryDirectory() as work:
        homes = {str(size): Path(work, str(size)) for size in SIZES}

        def run(home: Path, *arguments: str) -> None:
            scratch.run([rutter, *arguments], home, home)

        for size, home in homes.items():
            (home / "transcripts").mkdir(parents=True)
            for number in range(int(size)):
                (home / f"transcripts/{number}.jsonl").write_text(transcript(number, home, paragraphs))
            run(home, "init", "vault", "--yes")
        print("| Milliseconds |", " | ".join(f"{size:,} sessions" for size in SIZES), "|\n|---|---|---|")

        def report(label: str, rounds: int, command: Callable[[Path], None]) -> None:
            contenders = {size: partial(command, home) for size, home in homes.items()}
            taken = scratch.medians(rounds, contenders, lambda: time.sleep(0.05))
            print(f"| {label} |", " | ".join(f"{seconds * 1000:,.0f}" for seconds in taken.values()), "|", flush=True)

        report("`import`", 1, lambda home: run(home, "import", "--host", "claude", "transcripts"))
        report("`index --keyword`", 1, lambda home: run(home, "index", "--keyword"))
        report("`search --scope sessions`", ROUNDS, lambda home: run(home, "search", "--mode=keyword", "--scope=sessions", QUESTION))
        report("`search`, of the notes", ROUNDS, lambda home: run(home, "search", "--mode=keyword", QUESTION))
        report("`sessions`", ROUNDS, lambda home: run(home, "sessions"))
        report("Start hook", ROUNDS, lambda home: hook(rutter, home, "SessionStart"))
        report("Prompt hook", ROUNDS, lambda home: hook(rutter, home, "UserPromptSubmit"))


if __name__ == "__main__":
    main()
