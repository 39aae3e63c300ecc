#!/usr/bin/env python3
"""Tries to make a rutter binary lose something, prints what was tried, and exits with 1 if it did.

Needs Linux, git, strace, prlimit and unshare, and the default model in RUTTER_MODELS.
"""
import argparse
import sys
import tempfile
from pathlib import Path

from stress import caches, crowd, editor, faults, hostile, limits, power
from stress.machine import Trial

PARTS = {"faults": faults.run, "power": power.run, "editor": editor.run, "caches": caches.run, "crowd": crowd.run,
         "limits": limits.run, "hostile": hostile.run}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--quick", action="store_true", help="a sample of each part")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    failures = 0
    for name in arguments.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(arguments.binary.resolve(), Path(folder).resolve(), arguments.quick)
            PARTS[name](trial)
        counts = ", ".join(f"{number} {what}" for what, number in trial.counts.items())
        print(f"{name}: {counts}; {len(trial.failures)} failures", *trial.failures, sep="\n  ", flush=True)
        failures += len(trial.failures)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
