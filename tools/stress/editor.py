"""Stops a change after each rename and flush, saves a file as an editor would, and lets it go on or kills it."""
import itertools
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from .faults import Change, changes
from .machine import PATIENCE_SECONDS, Trial, copy, files

SAVED = b"# Saved\n\nBy an editor, at the worst moment.\n"
QUICK_STRIDE = 11


def save(file: Path, in_place: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    written = file if in_place else file.with_name("editor.tmp")
    written.write_bytes(SAVED)
    written.replace(file)


def interrupt(change: Change, stop: str, file: Path, in_place: bool, is_killed: bool) -> bool:
    """Saves while the process is stopped after the call `stop`. Gives whether that call was reached."""
    machine = change.machine
    call, number = stop.split(":")
    # A stop takes effect when the call has returned.
    options = ["-e", f"inject={call}:signal=STOP:when={number}"]
    change.log.write_text("")
    command = ["strace", "-f", "-b", "execve", "-o", str(change.log), "-e", f"trace={call}", *options]
    with subprocess.Popen([*command, machine.binary, *change.command], cwd=machine.home, env=machine.environment,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as tracer:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (stopped := re.search(r"^(\d+) +--- stopped by SIGSTOP", change.log.read_text(), re.MULTILINE)):
            if tracer.poll() is not None or time.monotonic() > deadline:
                tracer.kill()
                return False
            time.sleep(0.005)
        save(file, in_place)
        os.kill(int(stopped[1]), signal.SIGKILL if is_killed else signal.SIGCONT)
    return True


def run(trial: Trial) -> None:
    for change in changes(trial):
        machine = change.machine
        paths = [path for path in change.old | change.new if change.old.get(path) != change.new.get(path) and path.endswith(".md")]
        stops = [f"{call}:{number}" for call, number in change.calls if re.match("rename|fsync", call)]
        cases = list(itertools.product(stops, paths))
        for number, (stop, path) in list(enumerate(cases))[::QUICK_STRIDE if trial.quick else 1]:
            copy(change.saved, machine.home)
            if not interrupt(change, stop, machine.vault / path, in_place=number % 2 == 0, is_killed=number % 5 == 4):
                continue
            trial.counts["saves"] += 1
            name, recovery = f"{' '.join(change.command)} with {path} saved after {stop}", machine.attempt("task", "add", "Recover")
            left = files(machine.vault)
            trial.expect(left.get(path) == SAVED, f"{name}: the save is lost")
            trial.expect(recovery.returncode == 0 and not any(".rutter-" in path for path in left), f"{name}: {recovery.stderr}{list(left)}")
            wanted = change.new if change.receipt_ids() - change.receipts else change.old
            wrong = [other for other in change.old | change.new if other != path and left.get(other) != wanted.get(other)]
            trial.expect(not wrong, f"{name}: half applied: {wrong}")
