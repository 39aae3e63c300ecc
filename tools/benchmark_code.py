#!/usr/bin/env python3
"""Time `rutter code` beside codegraph: whole processes, interleaved, in one run.

usage: benchmark_code.py RUTTER REPO CODEGRAPH SYMBOL... [--indexings N]

REPO is copied. Both tools run in a scratch home and without a network. For each symbol, the file that
defines it is then given one more line, saved by renaming as editors do, and rutter is asked again. Linux only.
"""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import scratch

ROUNDS = 15
SETTLING_SECONDS = 0.05


def compare(what: str, taken: dict[str, float]) -> None:
    ours, theirs = taken["rutter"], taken["codegraph"]
    print(f"{what}: rutter {ours * 1000:,.1f} ms, codegraph {theirs * 1000:,.0f} ms, {theirs / ours:.1f} times as fast", flush=True)


def edit(file: Path) -> None:
    saved = file.with_suffix(".saving")
    saved.write_bytes(file.read_bytes() + b"\n")
    saved.replace(file)
    time.sleep(SETTLING_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "repo", "codegraph"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("symbols", nargs="+")
    parser.add_argument("--indexings", type=int, default=3)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.inside:
        # One namespace for all, so that making it is not timed with each command.
        os.execvp(scratch.OFFLINE[0], [*scratch.OFFLINE, sys.executable, *sys.argv, "--inside"])
    with tempfile.TemporaryDirectory() as work:
        repo, home = Path(shutil.copytree(args.repo, Path(work, "repo"), symlinks=True)), Path(work, "home")

        def run(*command: str) -> str:
            return scratch.run(list(command), repo, home)

        def forget() -> None:
            for index in (repo / ".codegraph", home / ".cache"):
                shutil.rmtree(index, ignore_errors=True)

        indexing = {"codegraph": partial(run, args.codegraph, "init"), "rutter": partial(run, args.rutter, "code", "index")}
        compare("Indexing", scratch.medians(args.indexings, indexing, forget))
        shutil.rmtree(home / ".cache/rutter")
        child = subprocess.Popen([args.rutter, "code", "index"], cwd=repo, env=scratch.environment(home), stdout=subprocess.DEVNULL)
        print(f"Indexing took rutter {os.wait4(child.pid, 0)[2].ru_maxrss / 1024:,.0f} MB")
        for symbol in args.symbols:
            ask = partial(run, args.rutter, "code", "callers", symbol)
            reply = json.loads(run(args.rutter, "--json", "code", "callers", symbol))
            asking = {"codegraph": partial(run, args.codegraph, "callers", symbol), "rutter": ask}
            compare(f"The {len(reply['callers']) + len(reply['indirect'])} callers of {symbol}", scratch.medians(ROUNDS, asking, lambda: None))
            file = repo / reply["definitions"][0]["path"]
            taken = scratch.medians(ROUNDS, {"edited": ask, "unchanged": ask}, partial(edit, file))
            print(f"  after an edit of {len(file.read_bytes().splitlines()):,} lines: {taken['edited'] * 1000:.1f} ms,"
                  f" {taken['edited'] / taken['unchanged']:.2f} times an unchanged question")


if __name__ == "__main__":
    main()
