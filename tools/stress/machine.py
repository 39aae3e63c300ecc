"""A scratch home in which the binary runs, and the record of one part's results."""
import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import scratch

# Only turns a hang into a failure.
PATIENCE_SECONDS = 300


@dataclass
class Trial:
    binary: Path
    folder: Path
    quick: bool
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def expect(self, holds: object, failure: str) -> None:
        if not holds:
            self.failures.append(ascii(failure)[1:-1][:400])


class Machine:
    def __init__(self, trial: Trial, name: str = "home", with_model: bool = False) -> None:
        self.binary = str(trial.binary)
        self.home = trial.folder / name
        self.vault = self.home / "vault"
        self.environment = scratch.environment(self.home) | {"RUTTER_OFFLINE": "1"}
        if not with_model:
            del self.environment["RUTTER_MODELS"]
        self.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")

    def write(self, path: str, content: str | bytes) -> None:
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def call(self, command: Sequence[str], folder: str = "", given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.home / folder, env=self.environment, input=given,
                              capture_output=True, encoding="utf-8", errors="replace", check=False,
                              timeout=PATIENCE_SECONDS)

    def attempt(self, *arguments: str, folder: str = "", given: str = "",
                under: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
        return self.call([*under, self.binary, *arguments], folder, given)

    def json(self, *arguments: str, folder: str = "") -> Any:
        return json.loads(succeeded(self.attempt("--json", *arguments, folder=folder)))

    def git(self, folder: str, *arguments: str) -> str:
        return succeeded(self.call(["git", *arguments], folder))

    def commit(self, folder: str, subject: str) -> None:
        self.git(folder, "init")
        self.git(folder, "add", "--all")
        self.git(folder, "commit", "--allow-empty", "--message", subject)

    def hook(self, event: str, folder: str, **fields: object) -> subprocess.CompletedProcess[str]:
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(self.home / folder)} | fields
        return self.attempt("hook", "--host", "claude", folder=folder, given=json.dumps(payload))

    def transcript(self, session: str, said: str) -> str:
        record = {"type": "user", "uuid": session, "sessionId": session, "message": {"role": "user", "content": said}}
        self.write(f"transcripts/{session}.jsonl", json.dumps(record) + "\n")
        return str(self.home / f"transcripts/{session}.jsonl")


def succeeded(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode:
        raise RuntimeError(f"{done.args} exited with {done.returncode}: {done.stderr}{done.stdout}")
    return done.stdout


def files(folder: Path) -> dict[str, bytes]:
    """Every regular file but git's own."""
    found = (file for file in sorted(folder.rglob("*")) if file.is_file() and not file.is_symlink())
    return {str(file.relative_to(folder)): file.read_bytes() for file in found if ".git" not in file.parts}


def copy(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, symlinks=True)
