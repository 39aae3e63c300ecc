#!/usr/bin/env python3
"""Score what `rutter search` learns from the hits that are opened.

usage: score_openings.py RUTTER VAULT QUESTIONS [--work DIR]

QUESTIONS is as for score_recall.py, with phrasings in "also". Every second question is searched with
its phrasings, and its first hit is opened, whether that is right or wrong. Before and after that, the
questions are asked without phrasings: those that were searched with a quarter of their words left out,
and the others as they are. Prints any@5 for both, in per cent.
"""
import argparse
import json
import os
import random
import shutil
import tempfile
from pathlib import Path

from score_recall import Json, Rutter


def shortened(item: Json) -> Json:
    words = item["question"].split()
    kept = sorted(random.Random(item["question"]).sample(range(len(words)), len(words) - len(words) // 4))
    return {**item, "question": " ".join(words[at] for at in kept)}


def any_at_five(rutter: Rutter, vault: Path, items: list[Json]) -> float:
    def is_found(item: Json) -> bool:
        hits = rutter.search(vault, {"question": item["question"]}, "-n", "5")
        return bool({hit["path"] for hit in hits} & {note["path"] for note in item["relevant"]})

    return round(100 * sum(map(is_found, items)) / len(items), 1)


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    parser.add_argument("rutter", type=os.path.abspath)
    for name in ("vault", "questions", "--work"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    args = parser.parse_args()
    items = [json.loads(line) for line in args.questions.read_text().splitlines()]
    sets = {"asked again": [shortened(item) for item in items[::2]], "others": items[1::2]}
    with tempfile.TemporaryDirectory() as scratch:
        work = args.work or Path(scratch)
        rutter = Rutter(args.rutter, work, "hybrid")
        rutter(args.vault, "index")
        try:
            before = {name: any_at_five(rutter, args.vault, some) for name, some in sets.items()}
            for item in items[::2]:
                rutter(args.vault, "show", rutter.search(args.vault, item)[0]["ref"])
            after = {name: any_at_five(rutter, args.vault, some) for name, some in sets.items()}
        finally:
            # What was learned would flatter other scores that share the folder.
            shutil.rmtree(work / "cache/rutter/openings", ignore_errors=True)
    print(json.dumps({"before": before, "after": after}))


if __name__ == "__main__":
    main()
