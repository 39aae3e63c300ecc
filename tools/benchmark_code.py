#!/usr/bin/env python3
"""Time `rutter code` beside codegraph: whole processes, interleaved, in one run.

usage: benchmark_code.py RUTTER REPO CODEGRAPH SYMBOL

REPO is copied. Both tools run in a scratch home and without a network. Linux only.
"""
import os
import shutil
import sys
import tempfile
from pathlib import Path

import scratch


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    (rutter, source, codegraph), symbol = map(os.path.abspath, sys.argv[1:4]), sys.argv[4]
    with tempfile.TemporaryDirectory() as work:
        repo, home = Path(shutil.copytree(source, Path(work, "repo"))), Path(work, "home")

        def run(*command: str) -> str:
            return scratch.run([*scratch.OFFLINE, *command], repo, home)

        def forget() -> None:
            for index in (repo / ".codegraph", home / ".cache"):
                shutil.rmtree(index, ignore_errors=True)

        indexing = {"codegraph": lambda: run(codegraph, "init"), "rutter": lambda: run(rutter, "code", "index")}
        asking = {"codegraph": lambda: run(codegraph, "callers", symbol), "rutter": lambda: run(rutter, "code", "callers", symbol)}
        for work_done, taken in (("Indexing", scratch.medians(3, indexing, forget)), ("Callers", scratch.medians(15, asking, lambda: None))):
            ours, theirs = taken["rutter"], taken["codegraph"]
            print(f"{work_done}: rutter {ours * 1000:,.0f} ms, codegraph {theirs * 1000:,.0f} ms, {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    main()
