#!/usr/bin/env python3
"""Score `rutter mine` from outside: is a user's turn worth keeping, or not?

usage: score_mining.py RUTTER FILE [--misses]

FILE holds one JSON object per line: {"previous_assistant": ..., "text": ..., "label": ...}, where the
label is "none" for a turn that is not worth keeping. Each becomes a session of its own in a scratch
home. Prints one line of JSON; --misses first lists the turns that were judged wrongly.
"""
import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path


def transcript(session: str, previous: str, text: str) -> str:
    speeches = [("user", "Hello."), ("assistant", previous), ("user", text)]
    records = ({"type": role, "sessionId": session, "uuid": f"{session}-{number}",
                "message": {"content": [{"type": "text", "text": words}]}}
               for number, (role, words) in enumerate(speeches) if words)
    return "".join(json.dumps(record) + "\n" for record in records)


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    parser.add_argument("rutter", type=lambda path: Path(path).absolute())
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    turns = [json.loads(line) for line in args.file.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "RUTTER_NO_BACKGROUND": "1"}

        def rutter(*arguments: str) -> str:
            return subprocess.run([args.rutter, "--json", *arguments], env=env,
                                  cwd=home, stdout=subprocess.PIPE, text=True, check=True).stdout

        Path(home, "turns").mkdir()
        for number, turn in enumerate(turns):
            Path(home, "turns", f"{number}.jsonl").write_text(
                transcript(f"turn-{number}", turn["previous_assistant"], turn["text"]))
        rutter("init", "vault", "--yes")
        rutter("import", "--host", "claude", "turns")
        found = json.loads(rutter("mine", "--dry-run"))["waiting"]
    kept = {int(source.split("#")[0].split("-")[1]) for group in found for source in group["sources"]}
    worth = {number for number, turn in enumerate(turns) if turn["label"] != "none"}
    for number in sorted(kept ^ worth if args.misses else ()):
        print(json.dumps(turns[number]))
    print(json.dumps({"turns": len(turns), "precision": round(len(kept & worth) / max(len(kept), 1), 3),
                      "recall": round(len(kept & worth) / len(worth), 3)}))


if __name__ == "__main__":
    main()
