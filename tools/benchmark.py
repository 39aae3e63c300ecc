#!/usr/bin/env python3
"""Time rutter beside qmd and ripgrep: whole processes, interleaved, in one run.

usage: benchmark.py RUTTER VAULT --qmd QMD [--questions FILE] [--runs N] [--work DIR]

VAULT is copied, and every tool gets a scratch home. QMD is qmd's executable, with a Node that it
accepts on PATH. FILE holds one JSON object per line, each with a "question". --work keeps the copy
and its embeddings between runs. Prints a Markdown table of medians, and exits with 1 if a target
is missed. Linux only.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DEFAULT_QUESTIONS = ["what did we decide about review storage?", "how are links checked?"]
INDEX_RUNS = 3
PROJECTS, SESSIONS = 20, 50
MEMORY_LIMIT_MB = 300
# A file's time is trusted only once the clock has moved on.
SETTLING_SECONDS = 0.05
# The start hook leaves a detached process to catch up, which would slow whatever is timed next.
CATCH_UP_SECONDS = 0.2


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


class Bench:
    def __init__(self, rutter: Path, qmd: Path, work: Path) -> None:
        self.rutter_path, self.qmd_path, self.work = rutter, qmd, work
        self.vault, self.repo = work / "vault", work / "repos" / "0"
        self.models = os.environ.get("RUTTER_MODELS", str(work / "models"))

    def run(self, command: list[str], home: str = "home", stdin: str = "", worst_status: int = 0) -> Run:
        (self.work / home).mkdir(exist_ok=True)
        env = {"PATH": os.environ["PATH"], "HOME": str(self.work / home), "RUTTER_MODELS": self.models}
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
            given.write(stdin)
            given.seek(0)
            started = time.perf_counter()
            child = subprocess.Popen(command, env=env, cwd=self.work, stdin=given, stdout=printed)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            if not 0 <= child.returncode <= worst_status:
                sys.exit(f"{' '.join(command)} exited with {child.returncode}")
            printed.seek(0)
            return Run(seconds, usage.ru_maxrss / 1024, printed.read())

    def rutter(self, *arguments: str, home: str = "home") -> Run:
        return self.run([str(self.rutter_path), "--vault", str(self.vault), *arguments], home)

    def qmd(self, *arguments: str) -> Run:
        return self.run([str(self.qmd_path), *arguments], "qmd-home")

    def search(self, mode: str, question: str) -> Run:
        run = self.rutter("--json", "search", "--mode", mode, "--", question)
        reply = json.loads(run.output)
        if reply["degraded"] or not reply["hits"]:
            sys.exit(f"{mode} search gave no sound answer to {question!r}: {reply['degraded']}")
        return run

    def hook(self, event: str, session: str, repo: Path, **fields: str) -> Run:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo), **fields}
        return self.run([str(self.rutter_path), "hook", "--host", "claude"], stdin=json.dumps(payload))

    def start_hook(self, session: str) -> Run:
        run = self.hook("SessionStart", session, self.repo)
        if f"Change {SESSIONS - 1}" not in run.output:
            sys.exit("the start hook gave no brief")
        time.sleep(CATCH_UP_SECONDS)
        return run

    def prompt_hook(self, session: str, prompt: str) -> Run:
        return self.hook("UserPromptSubmit", session, self.repo, prompt=prompt)

    def check(self) -> Run:
        run = self.run([str(self.rutter_path), "--vault", str(self.vault), "--json", "check", "--full"], worst_status=1)
        if not json.loads(run.output)["notes"]:
            sys.exit("check read no note")
        return run

    def edited(self, then: Callable[[], Run]) -> Run:
        """Runs something after one note has gained a line."""
        with (self.vault / "edited.md").open("a") as note:
            note.write(f"An edit at {time.time_ns()}.\n")
        time.sleep(SETTLING_SECONDS)
        return then()

    def cold(self, home: str, index: Callable[[], Run]) -> Run:
        shutil.rmtree(self.work / home, ignore_errors=True)
        return index()

    def prepare(self, source: Path) -> None:
        """Makes the copy a home vault with some projects, one of them with a history."""
        if self.vault.exists():
            return
        shutil.copytree(source, self.vault)
        self.rutter("init", "--yes")
        for project in range(PROJECTS):
            repo = self.work / "repos" / str(project)
            repo.mkdir(parents=True)
            git = ["git", "-C", str(repo), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
            self.run([*git, "init", "--quiet", "--initial-branch=main"])
            self.run([*git, "remote", "add", "origin", f"git@example.com:bench/project-{project}.git"])
            for session in range(SESSIONS if project == 0 else 1):
                self.run([*git, "commit", "--allow-empty", "-m", f"Change {session}"])
                self.hook("SessionEnd", f"{project}-{session}", repo)


def interleave(runs: int, contenders: dict[str, Callable[[int], Run]]) -> dict[str, list[Run]]:
    """One warming round, then `runs` rounds in which each contender takes its turn."""
    rounds = [{name: contender(turn) for name, contender in contenders.items()} for turn in range(runs + 1)]
    return {name: [results[name] for results in rounds[1:]] for name in contenders}


def measure(bench: Bench, questions: list[str], runs: int) -> dict[str, list[Run]]:
    def question(turn: int) -> str:
        return questions[turn % len(questions)]

    def session(turn: int) -> str:
        return f"{os.getpid()}-{turn}"

    indexing = interleave(INDEX_RUNS, {
        "qmd collection add": lambda _: bench.cold(
            "qmd-home", lambda: bench.qmd("collection", "add", str(bench.vault), "--name", "vault")),
        "rutter index --keyword": lambda _: bench.cold(
            "cold-home", lambda: bench.rutter("index", "--keyword", home="cold-home")),
    })
    updating = interleave(runs // 2, {
        "qmd update": lambda _: bench.edited(lambda: bench.qmd("update")),
        "rutter index --keyword, one edit": lambda _: bench.edited(
            lambda: bench.rutter("index", "--keyword", home="cold-home")),
    })
    bench.rutter("index")
    return indexing | updating | interleave(runs, {
        "qmd search": lambda turn: bench.qmd("search", question(turn)),
        "rutter search --mode keyword": lambda turn: bench.search("keyword", question(turn)),
        "rutter search": lambda turn: bench.search("hybrid", question(turn)),
        "rutter search --mode deep": lambda turn: bench.search("deep", question(turn)),
        "rutter check --full": lambda _: bench.check(),
        "rg -il": lambda _: bench.run(["rg", "-il", "sqlite", str(bench.vault)]),
        "start hook": lambda turn: bench.start_hook(session(turn)),
        "prompt hook": lambda turn: bench.prompt_hook(session(turn), question(turn)),
    })


# What is measured, what it is measured against, and how many times faster it must be.
TARGETS = {
    "rutter index --keyword": ("qmd collection add", 10.0),
    "rutter index --keyword, one edit": ("qmd update", 30.0),
    "rutter search --mode keyword": ("rg -il", 1.67),
    "rutter search": ("rg -il", 1.0),
    "rutter search --mode deep": ("qmd search", 1.0),
    "rutter check --full": ("qmd search", 1.0),
    "start hook": ("rg -il", 0.5),
    "prompt hook": ("rg -il", 1.0),
}


def report(results: dict[str, list[Run]]) -> bool:
    median = {name: statistics.median(run.seconds for run in runs) for name, runs in results.items()}
    peak = {name: max(run.megabytes for run in runs) for name, runs in results.items()}
    met = peak["rutter index --keyword"] < MEMORY_LIMIT_MB
    print("| Command | Median, ms | Peak memory, MB | Speed | Target |\n|---|---|---|---|---|")
    for name in results:
        speed = target = ""
        if name in TARGETS:
            rival, wanted = TARGETS[name]
            ratio = median[rival] / median[name]
            met &= ratio >= wanted
            speed, target = f"{ratio:.2f} × `{rival}`", f"{wanted:g} ×" + ("" if ratio >= wanted else " MISSED")
        print(f"| `{name}` | {median[name] * 1000:,.0f} | {peak[name]:.0f} | {speed} | {target} |")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "vault", "--questions", "--work"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("--qmd", required=True, type=lambda path: Path(path).absolute())
    parser.add_argument("--runs", type=int, default=25)
    args = parser.parse_args()
    questions = DEFAULT_QUESTIONS
    if args.questions:
        questions = [json.loads(line)["question"] for line in args.questions.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.rutter, args.qmd, args.work or Path(scratch))
        bench.work.mkdir(parents=True, exist_ok=True)
        bench.prepare(args.vault)
        return 0 if report(measure(bench, questions, args.runs)) else 1


if __name__ == "__main__":
    sys.exit(main())
