#!/usr/bin/env python3
"""Scores redaction: how many made-up secrets it removes, and what it changes in real text.

REDACT is the program that `cargo build --example redact` makes. Each FOLDER holds Markdown or JSONL
transcripts; every change to them is printed, to be judged by reading.
"""
import argparse
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from redaction import keys

HERE = Path(__file__).resolve().parent
TUNED = HERE.parent / "crates/core/tests/core/secrets"
MARK = "[redacted]"
# None of these names a secret, so the key must be known by its form.
SURROUNDINGS = ["{}", "try {} instead.", 'x = "{}"', "`{}`", '{{"out": "done\\n{}\\n"}}']
KEYS_PER_FORMAT = 200
TRIES_PER_FORM = 50
# A secret counts as missed if this many of its characters in a row are left.
LEFT = 6


def redact(program: Path, texts: list[str]) -> list[tuple[str, int]]:
    """Each text redacted, and how many secrets `check` would report in it."""
    given = "".join(json.dumps(text.encode(errors="replace").decode()) + "\n" for text in texts)
    done = subprocess.run([program], input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return [(text, flagged) for text, flagged in map(json.loads, done.stdout.split("\n")[:-1])]


def lines_of(file: Path) -> list[str]:
    return [line.replace("⏎", "\n") for line in file.read_text().splitlines() if not line.startswith("# ")]


def report_recall(program: Path, title: str, cases: list[tuple[str, str, str]]) -> None:
    """A case is a name, a text, and the secret in it."""
    missed: Counter[str] = Counter()
    example = {}
    for (name, text, secret), (redacted, _) in zip(cases, redact(program, [text for _, text, _ in cases]), strict=True):
        around = text.replace(secret, " ")
        parts = (secret[at:at + LEFT] for at in range(len(secret) - LEFT + 1))
        if any(part in redacted.replace(MARK, " ") and part not in around for part in parts):
            missed[name] += 1
            example[name] = redacted
    found, names = len(cases) - missed.total(), len({name for name, _, _ in cases})
    print(f"{title}: {found} of {len(cases)} removed ({found / len(cases):.2%}); {names - len(missed)} of {names} every time")
    for name, times in missed.most_common():
        print(f"  missed {times}: {example[name][:150]!r}")


def in_formats(chance: random.Random) -> Iterator[tuple[str, str, str]]:
    for name in keys.FORMATS:
        for number in range(KEYS_PER_FORMAT):
            before, key = keys.make(name, chance)
            yield name, SURROUNDINGS[number % len(SURROUNDINGS)].format(before + key), key


def in_forms(file: Path, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    for form in lines_of(file):
        for _ in range(TRIES_PER_FORM):
            secret = keys.password(chance) if "‹P›" in form else keys.token(chance, "‹H›" in form)
            yield form, re.sub("‹.›", secret, form), secret


def report_ordinary(program: Path, title: str, file: Path) -> None:
    texts = lines_of(file)
    changed = [text for text, (redacted, _) in zip(texts, redact(program, texts), strict=True) if redacted != text]
    print(f"{title}: {len(changed)} of {len(texts)} changed", *map(repr, changed), sep="\n  ")


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def report_changes(program: Path, folder: Path) -> None:
    texts = [file.read_text(errors="replace") for file in sorted(folder.rglob("*.md"))]
    for file in sorted(folder.rglob("*.jsonl")):
        texts += (text for line in file.read_bytes().splitlines() if line.strip() for text in strings_in(json.loads(line)))
    texts = list(dict.fromkeys(texts))
    changed: dict[str, str] = {}
    flagged = 0
    for text, (redacted, sure) in zip(texts, redact(program, texts), strict=True):
        flagged += sure
        if redacted != text:
            before, after = text.split("\n"), redacted.split("\n")
            kept = set(after)
            new = iter([line for line in after if line not in set(before)])
            changed |= {line: next(new, MARK) for line in before if line not in kept}
    print(f"{folder}: {len(changed)} distinct lines changed in {sum(map(len, texts)) / 1e6:.1f} million characters; {flagged} unmistakable")
    for line, redacted in changed.items():
        at = max(redacted.find(MARK), 0)
        print(f"  {line[max(at - 70, 0):at]!r} then {line[at:at + 60]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("redact", type=Path, metavar="REDACT")
    parser.add_argument("folders", type=Path, nargs="*", metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    program, chance = arguments.redact.resolve(), random.Random(arguments.seed)
    report_recall(program, "Issuers' formats", list(in_formats(chance)))
    for title, folder in [("tuned on", TUNED), ("held out", HERE / "redaction")]:
        report_recall(program, f"Everyday forms, {title}", list(in_forms(folder / "forms.txt", chance)))
        report_ordinary(program, f"Ordinary text, {title}", folder / "ordinary.txt")
    for folder in arguments.folders:
        report_changes(program, folder)


if __name__ == "__main__":
    main()
