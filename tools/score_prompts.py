#!/usr/bin/env python3
"""Score recall at the prompt from outside, through `rutter hook`.

usage: score_prompts.py RUTTER VAULT --questions FILE --unrelated FILE [--work DIR]

A question is one JSON line: {"question": ..., "relevant": [{"path": ...}]}. The other file holds one
prompt per line, on which no note bears. Each prompt gets a session of its own. --work is the scratch
home, and keeps the embeddings between runs. Prints one line of JSON, in per cent.
"""
import argparse
import json
import os
import re
import subprocess
import tempfile
import uuid
from pathlib import Path

CITED = re.compile(r"^(.+)#lines?=[0-9-]+ · ", re.MULTILINE)


class Host:
    def __init__(self, rutter: Path, vault: Path, home: Path) -> None:
        self.command, self.home = [str(rutter), "--vault", str(vault)], home
        models = os.environ.get("RUTTER_MODELS", str(home / "models"))
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "RUTTER_MODELS": models}

    def run(self, arguments: list[str], given: str = "") -> str:
        done = subprocess.run(self.command + arguments, env=self.env, cwd=self.home, input=given,
                              stdout=subprocess.PIPE, text=True, check=True)
        return done.stdout

    def recalled(self, prompt: str) -> set[str]:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4()),
                 "cwd": str(self.home), "prompt": prompt}
        printed = self.run(["hook", "--host", "claude"], json.dumps(event))
        text = json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""
        return set(CITED.findall(text))


def share(outcomes: list[bool]) -> float:
    return round(100 * sum(outcomes) / len(outcomes), 1)


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "vault", "--work"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    for name in ("--questions", "--unrelated"):
        parser.add_argument(name, required=True, type=Path)
    args = parser.parse_args()
    questions = [json.loads(line) for line in args.questions.read_text().splitlines()]
    unrelated = [line for line in args.unrelated.read_text().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as scratch:
        host = Host(args.rutter, args.vault, args.work or Path(scratch))
        host.home.mkdir(parents=True, exist_ok=True)
        host.run(["index"])
        answers = [(host.recalled(one["question"]), {note["path"] for note in one["relevant"]})
                   for one in questions]
        print(json.dumps({
            "questions": len(questions),
            "answered": share([bool(given) for given, _ in answers]),
            "right": share([bool(given & relevant) for given, relevant in answers]),
            "unrelated": len(unrelated),
            "silent": share([not host.recalled(prompt) for prompt in unrelated]),
        }))


if __name__ == "__main__":
    main()
