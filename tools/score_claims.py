#!/usr/bin/env python3
"""Learn claims from a repository's documents at an old version, and ask for each at a new one.

usage: score_claims.py spans RUTTER REPO OLD PATH... [--count N]
       score_claims.py score RUTTER REPO OLD NEW CLAIMS

`spans` prints a seeded sample of the spans that `learn files` cuts, as JSON lines with `ref` and `text`.
CLAIMS has a JSON line for each, with its `ref`, a `claim` written from that text alone, and `holds`: whether the
documents at NEW still bear it out. `score` publishes the claims of each file as one page, checks NEW out, and
searches for each claim. It has come back if its hit is not marked as changed or missing.
"""
import argparse
import json
import os
import random
import tempfile
from pathlib import Path
from typing import Any

import scratch

Json = dict[str, Any]


class Learner:
    def __init__(self, rutter: str, source: str, work: str, old: str) -> None:
        self.rutter, self.home, self.repo = rutter, Path(work, "home"), Path(work, Path(source).name)
        self.home.mkdir()
        scratch.run(["git", "clone", "--quiet", source, str(self.repo)], self.home, self.home)
        self.move_to(old)
        self.ask("init", str(self.home / "vault"), "--yes")

    def move_to(self, commit: str) -> None:
        scratch.run(["git", "checkout", "--quiet", "-B", "main", commit], self.repo, self.home)
        scratch.run(["git", "remote", "set-head", "origin", "--delete"], self.repo, self.home)

    def ask(self, *words: str) -> Any:
        return json.loads(scratch.run([self.rutter, "--json", *words], self.repo, self.home))

    def orders(self, paths: list[str]) -> list[Json]:
        return [self.ask("work", "show", order) for order in self.ask("learn", "files", *paths)["orders"]]

    def publish(self, order: Json, claims: dict[str, Json]) -> None:
        path = f"notes/page-{order['id']}.md"
        own = [(span["id"], claims.get(place(span["ref"]))) for span in order["spans"]]
        written = [{"text": one["claim"], "spans": [span]} for span, one in own if one]
        rest = [span for span, one in own if not one]
        result: Json = {"nothing_durable": "None of it was sampled"}
        if written:
            page = {"path": path, "title": f"Page {order['id']}", "description": "A sample", "modality": "factual_claim"}
            result = {"pages": [{**page, "claims": written}],
                      "questions": [{"question": "What is said?", "answer": written[0]["text"], "page": path}],
                      "set_aside": [{"spans": rest, "reason": "Not sampled"}] if rest else []}
        (self.home / "result.json").write_text(json.dumps(result))
        self.ask("work", "submit", order["id"], str(self.home / "result.json"))


def place(reference: str) -> str:
    return reference.split("/", 1)[1].split("&")[0]


def score(learner: Learner, new: str, claims: dict[str, Json]) -> None:
    for order in learner.orders(sorted({ref.split("#")[0] for ref in claims})):
        learner.publish(order, claims)
    learner.ask("accept", "--all")
    learner.move_to(new)
    right: dict[bool, list[bool]] = {True: [], False: []}
    for ref, one in claims.items():
        phrase = '"' + one["claim"].replace('"', " ") + '"'
        hits = learner.ask("search", "--mode", "keyword", "--scope", "curated", "--path", "notes", "--", phrase)["hits"]
        hit = next(hit for hit in hits if one["claim"] in hit["text"])
        is_back = hit["evidence"] not in ("changed", "missing")
        right[one["holds"]].append(is_back == one["holds"])
        if is_back != one["holds"]:
            print(f"  {'back' if is_back else 'withheld'}: {ref} {one['claim']}")
    print(f"Flagged: {sum(right[False])} of {len(right[False])} false. Back: {sum(right[True])} of {len(right[True])} true.")


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    parser.add_argument("step", choices=("spans", "score"))
    for name in ("rutter", "repo"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("old")
    parser.add_argument("rest", nargs="+")
    parser.add_argument("--count", type=int, default=50)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        learner = Learner(args.rutter, args.repo, work, args.old)
        if args.step == "score":
            lines = map(json.loads, Path(args.rest[1]).read_text().splitlines())
            score(learner, args.rest[0], {one["ref"]: one for one in lines})
            return
        spans = [{"ref": place(span["ref"]), "text": span["text"]} for order in learner.orders(args.rest) for span in order["spans"]]
        spans = sorted((span for span in spans if len(span["text"]) >= 150), key=lambda span: str(span["ref"]))
        for span in random.Random(1).sample(spans, min(args.count, len(spans))):
            print(json.dumps(span))


if __name__ == "__main__":
    main()
