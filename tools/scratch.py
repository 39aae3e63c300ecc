"""Runs the tools that are measured: each in a scratch home, and peers without a network."""
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

OFFLINE = ["unshare", "--map-root-user", "--net"]


def environment(home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    models = os.environ.get("RUTTER_MODELS") or str(Path.home() / ".cache/rutter/models")
    return {"PATH": os.environ["PATH"], "HOME": str(home), "RUTTER_MODELS": models, "RUTTER_NO_BACKGROUND": "1"}


def run(command: list[str], folder: Path, home: Path) -> str:
    done = subprocess.run(command, cwd=folder, env=environment(home), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command[:8])} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def medians(rounds: int, contenders: Mapping[str, Callable[[], object]],
            before: Callable[[], object]) -> dict[str, float]:
    """In seconds. The contenders take turns, and `before` starts each round."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        before()
        for name, contender in contenders.items():
            started = time.perf_counter()
            contender()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken) for name, taken in seconds.items()}
