#!/usr/bin/env python3
"""Score `rutter graph` on a vault: its communities beside igraph's, and its suggestions on hidden links.

usage: score_graph.py RUTTER VAULT [--seed N] [--work DIR]

A seeded tenth of the linked pairs of notes lose their links in a copy, labels and all, and a list
item that starts with such a link is removed whole. The copy is then embedded. A pair comes back if
its target is among the first ten suggestions for its source. --work keeps the embeddings between
runs. Needs the igraph package.
"""
import argparse
import importlib
import json
import os
import random
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import scratch

LINK = re.compile(r"!?\[(?:[^\[\]]|\[[^\]]*\])*\]\(([^)#\s]+)[^)]*\)|!?\[\[([^\]|#]+)[^\]]*\]\]")


def without_links(line: str, note: str, targets: set[str]) -> str:
    def is_hidden(link: re.Match[str]) -> bool:
        if link[1]:
            return os.path.normpath(os.path.join(os.path.dirname(note), unquote(link[1]))) in targets
        return any(Path(target).stem == Path(link[2]).stem for target in targets)

    first = LINK.search(line)
    if first and is_hidden(first) and line[:first.start()].strip() in ("-", "*") and len(LINK.findall(line)) == 1:
        return ""
    return LINK.sub(lambda link: "" if is_hidden(link) else link[0], line)


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "vault", "--work"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(args.work or temporary)
        vault = Path(shutil.copytree(args.vault, work / "vault", dirs_exist_ok=True))

        def rutter(*arguments: str) -> Any:
            return json.loads(scratch.run([args.rutter, "--vault", str(vault), "--json", *arguments], vault, work / "home"))

        def pairs_of(graph: Any) -> dict[frozenset[str], tuple[str, str]]:
            return {frozenset((edge["from"], edge["to"])): (edge["from"], edge["to"]) for edge in graph["edges"]}

        pairs, ours = pairs_of(rutter("graph", "export")), rutter("graph", "communities")
        seconds = scratch.medians(5, {"ours": lambda: rutter("graph", "communities")}, lambda: None)["ours"]
        random.seed(args.seed)
        theirs = importlib.import_module("igraph").Graph.TupleList(pairs.values()).community_leiden("modularity", n_iterations=-1)
        print(f"rutter: {len(ours['communities'])} communities, modularity {ours['modularity']:.4f}, {seconds:.2f} s")
        print(f"igraph: {len(theirs)} communities, modularity {theirs.modularity:.4f}")

        hidden = random.Random(args.seed).sample(sorted(pairs.values()), len(pairs) // 10)
        partners: dict[str, set[str]] = {}
        for source, target in hidden:
            partners.setdefault(source, set()).add(target)
            partners.setdefault(target, set()).add(source)
        for note, targets in partners.items():
            lines = (vault / note).read_text().split("\n")
            (vault / note).write_text("\n".join(without_links(line, note, targets) for line in lines))
        remaining = pairs_of(rutter("graph", "export"))
        hidden = [pair for pair in hidden if frozenset(pair) not in remaining]
        rutter("index")
        for name, flags in (("rutter", []), ("embeddings alone", ["--meaning-only"])):
            reply = rutter("graph", "suggest", *flags, "--", *sorted({source for source, _ in hidden}))
            back = len({(one["from"], one["to"]["id"]) for one in reply["suggestions"]} & set(hidden))
            print(f"{name}: {back} of {len(hidden)} hidden links come back ({back / len(hidden):.1%}) {reply['degraded'] or ''}")


if __name__ == "__main__":
    main()
