"""Fails or kills a change of several files at each system call that writes, and on a full disk."""
import json
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .machine import Machine, Trial, copy, files

# strace passes over a name with `?` that the architecture lacks.
CALLS = ("?open,openat,write,writev,pwrite64,ftruncate,fsync,fdatasync,?rename,?renameat,renameat2,"
         "?unlink,unlinkat,?mkdir,mkdirat,?rmdir,?chmod,fchmod,fchmodat,?link,linkat,flock")
# `+` fails every later call of the kind too, so that putting the old bytes back fails as well.
FAULTS = ["signal=KILL:when={}", "error=EIO:when={}", "error=ENOSPC:when={}", "error=ENOSPC:when={}+"]
QUICK_STRIDE = 29
PAGE = 4096


class Change:
    """A command, the home before it, and the vault's files before and after."""

    def __init__(self, trial: Trial, machine: Machine, *command: str) -> None:
        self.trial, self.machine, self.command = trial, machine, command
        self.saved, self.log = trial.folder / "saved", trial.folder / "strace.log"
        copy(machine.home, self.saved)
        self.old, self.receipts = self.contents(), self.receipt_ids()
        self.trace()
        self.calls = list(writing_calls(self.log.read_text()))
        self.new = self.contents()
        changed = [path for path in self.old | self.new if self.old.get(path) != self.new.get(path)]
        trial.expect(len(changed) >= 3 and self.calls, f"{command} changed only {changed}")

    def contents(self) -> dict[str, bytes]:
        # Recovery adds a task, and a receipt has a random name.
        return {path: content for path, content in files(self.machine.vault).items()
                if not re.fullmatch(r"tasks/.*\.md|ops/receipts/.*\.json", path)}

    def receipt_ids(self) -> set[str]:
        receipts = (json.loads(file.read_bytes()) for file in self.machine.vault.glob("ops/receipts/*/*.json"))
        return {receipt["id"] for receipt in receipts if not receipt["files"][0]["path"].startswith("tasks/")}

    def trace(self, *options: str) -> subprocess.CompletedProcess[str]:
        strace = ["strace", "-f", "-b", "execve", "-o", str(self.log), "-e", f"trace={CALLS}", *options]
        return self.machine.attempt(*self.command, under=strace)

    def inject(self) -> None:
        cases = [f"{call}:{fault.format(number)}" for call, number in self.calls for fault in FAULTS]
        # From the receipt on, no file opens: everything is written, and nothing can be put back.
        worst = [case for case in cases if case.startswith("open") and case.endswith("+")][-1]
        for case in [*cases[::QUICK_STRIDE], worst] if self.trial.quick else cases:
            copy(self.saved, self.machine.home)
            done = self.trace("-e", f"inject={case}")
            # strace counts by thread, so a fault may hit only a reader. The plan is then another, and says so.
            if done.returncode == 0 and "could not be read" in done.stderr:
                continue
            if re.search(r"\(INJECTED\)|killed by SIGKILL", self.log.read_text()):
                self.trial.counts["kills" if "KILL" in case else "failed calls"] += 1
            self.judge(case, done.returncode)

    def fill_disk(self) -> None:
        """Leaves one page more each time, until the command fits."""
        for pages in range(0, 64, 5 if self.trial.quick else 1):
            with small_disk(self.machine.home) as (disk, enter):
                shutil.copytree(self.saved, disk, dirs_exist_ok=True)
                (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - pages * PAGE))
                status = self.machine.attempt(*self.command, under=enter).returncode
                (disk / "filler").unlink()
                copy(disk, self.machine.home.with_name("full"))
            copy(self.machine.home.with_name("full"), self.machine.home)
            self.judge(f"{pages} pages free", status)
            if status == 0:
                self.trial.expect(pages > 0, f"{self.command} was done on a full disk")
                return
            self.trial.counts["full disks"] += 1
        self.trial.expect(False, f"{self.command} never had room")

    def judge(self, case: str, status: int) -> None:
        name, expect = f"{' '.join(self.command)} with {case}", self.trial.expect
        now = self.contents()
        torn = [path for path in self.old | self.new if now.get(path) not in (self.old.get(path), self.new.get(path))]
        expect(not torn, f"{name}: neither old nor new: {torn}")
        recovery = self.machine.attempt("task", "add", "Recover")
        expect(recovery.returncode == 0, f"{name}: the next writer failed: {recovery.stderr}")
        now, receipts = self.contents(), self.receipt_ids() - self.receipts
        wanted = self.new if receipts else self.old
        wrong = [path for path in now | wanted if now.get(path) != wanted.get(path)]
        expect(not wrong and len(receipts) <= 1, f"{name}: {len(receipts)} receipts, and {wrong} disagree")
        expect(receipts or status != 0, f"{name}: reported as done, and not applied")
        if receipts and not wrong:
            undone = self.machine.attempt("undo", *receipts)
            expect(self.contents() == self.old, f"{name}: cannot be undone: {undone.stderr}")


def writing_calls(log: str) -> Iterator[tuple[str, int]]:
    """Each call that writes, with its number among its thread's calls of that name, as strace counts."""
    seen: Counter[tuple[str, str]] = Counter()
    for thread, call, rest in re.findall(r"^(\d+) +(\w+)\((.*)", log, re.MULTILINE):
        seen[thread, call] += 1
        if not call.startswith("open") or "O_RDONLY" not in rest:
            yield call, seen[thread, call]


@contextmanager
def small_disk(place: Path) -> Iterator[tuple[Path, list[str]]]:
    """A tmpfs over `place` in a mount namespace: its path from outside, and the command that enters."""
    script = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(place)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout or not holder.stdout.readline():
            raise RuntimeError("cannot mount a tmpfs")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield Path(f"/proc/{holder.pid}/root{place}"), enter


def changes(trial: Trial) -> Iterator[Change]:
    """Between them, they make, replace and remove files, and make a folder."""
    machine = Machine(trial)
    machine.json("init", "vault", "--yes")
    machine.write("vault/notes/tides.md", "# Tides\n\nThere are two a day.\n")
    machine.write("vault/notes/gauges.md", "# Gauges\r\n\r\nThey measure [[tides]].\r\n")
    machine.write("vault/notes/retries.md", "# Retries\n\nWe retry once; see [the tides](tides.md).\n")
    proposal = machine.json("remember", "We retry three times.", "--source", "notes/tides.md#line=3",
                            "--supersedes", "retries")["id"]
    for command in [("accept", proposal), ("undo", proposal), ("note", "mv", "tides", "notes/sea/waters.md")]:
        change = Change(trial, machine, *command)
        yield change
        copy(change.saved, machine.home)
        machine.json(*command)


def run(trial: Trial) -> None:
    for change in changes(trial):
        change.inject()
        change.fill_disk()
