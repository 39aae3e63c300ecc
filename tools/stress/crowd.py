"""Many processes capture, search, accept and sync at once, beside an editor that ignores the lock."""
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .machine import Machine, Trial, files

ATTEMPTS = 20


class Crowd:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.machine = trial, Machine(trial)
        self.rounds = range(1 if trial.quick else 4)
        self.done = threading.Event()
        self.busy: list[str] = []

    def insist(self, *arguments: str) -> Any:
        """To be told that the vault is busy loses nothing, so the command is tried again."""
        for _ in range(ATTEMPTS):
            done = self.machine.attempt("--json", *arguments)
            if done.returncode == 0:
                return json.loads(done.stdout)
            if "busy" not in done.stdout + done.stderr:
                break
            self.busy.append(arguments[0])
        self.trial.expect(False, f"{arguments}: {done.stdout}{done.stderr}")
        return None

    def capture(self, mark: str) -> None:
        machine, folder = self.machine, f"repositories/{mark}"
        machine.write(f"{folder}/README.md", mark)
        machine.commit(folder, "Start")
        fields = {"session_id": mark, "transcript_path": machine.transcript(mark, f"Look at {mark}.")}
        machine.hook("SessionStart", folder, **fields)
        machine.commit(folder, f"Work on {mark}")
        machine.hook("SessionEnd", folder, **fields)
        self.insist("capture")

    def search(self, _: str) -> None:
        reply = self.insist("search", "--mode", "keyword", "lighthouse")
        self.trial.expect(reply and reply["hits"], f"a search missed a note that never changed: {reply}")

    def accept(self, mark: str) -> None:
        if proposal := self.insist("remember", f"The buoy {mark} is red."):
            self.insist("accept", proposal["id"])

    def sync(self, _: str) -> None:
        self.insist("sync")

    def edit(self) -> list[str]:
        lines: list[str] = []
        while not self.done.wait(0.02):
            lines.append(f"Line {len(lines)}.")
            with (self.machine.vault / "notes/diary.md").open("a") as diary:
                diary.write(lines[-1] + "\n")
        return lines


def run(trial: Trial) -> None:
    crowd, other = Crowd(trial), Machine(trial, "other")
    machine, remote = crowd.machine, str(trial.folder / "vault.git")
    machine.json("init", "vault", "--yes")
    machine.git("", "init", "--bare", remote)
    machine.git("vault", "remote", "add", "origin", remote)
    machine.write("vault/notes/lighthouse.md", "# Lighthouse\n")
    machine.json("sync")
    # Another machine is ahead, so that one of the syncs has to merge.
    other.git("", "clone", remote, "vault")
    other.json("init", "vault")
    other.write("vault/notes/harbour.md", "# Harbour\n")
    other.json("sync")

    jobs = [crowd.capture, crowd.search, crowd.accept, crowd.sync] * (2 if trial.quick else 8)
    marks = [[f"mark{worker}x{turn}z" for turn in crowd.rounds] for worker in range(len(jobs))]
    with ThreadPoolExecutor(len(jobs) + 1) as pool:
        editor = pool.submit(crowd.edit)
        try:
            list(pool.map(lambda job, own: [job(mark) for mark in own], jobs, marks))
        finally:
            crowd.done.set()
    for arguments in [("capture",), ("sync",)]:
        crowd.insist(*arguments)
    other.json("sync")

    arrived = files(other.vault)
    notes, log = (b"".join(text for path, text in arrived.items() if path.startswith(folder)).decode()
                  for folder in ("notes/", "ops/log/"))
    archive = b"".join(files(machine.home / ".local/share/rutter/archive").values()).decode(errors="replace")
    for job, own in zip(jobs, marks):
        for mark in own:
            if job == crowd.accept:
                trial.expect(f"The buoy {mark} is red." in notes, f"the note {mark} is lost")
            elif job == crowd.capture:
                trial.expect(log.count(f"Work on {mark}") == 1, f"the commit {mark} is not logged once")
                trial.expect(f"**User:** Look at {mark}." in archive, f"the session {mark} is lost")
    trial.expect(arrived["notes/diary.md"].decode().splitlines() == editor.result(), "an edit is lost")
    trial.expect("notes/harbour.md" in files(machine.vault), "the other machine's note is lost")
    trial.counts.update({"processes at once": len(jobs), "jobs": len(jobs) * len(crowd.rounds),
                         "edits": len(editor.result()), "retries when busy": len(crowd.busy)})
