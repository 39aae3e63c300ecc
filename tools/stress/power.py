"""Cuts the power after each system call that writes, and once more when the command has answered."""
import json
import random
from collections.abc import Iterator

from .disk import NO_OUTAGE, STRACE, Disk, outages
from .faults import changes
from .machine import Machine, Trial, copy, succeeded

QUICK_STRIDE = 17
SAID = ["Count the puffins.", "Count the terns."]


def cuts(trial: Trial, machine: Machine, *command: str, given: str = "") -> Iterator[tuple[str, bool]]:
    """Leaves the home as each cut would. Gives the cut's name, and whether the command had answered."""
    disk, log, chance = Disk(machine.home), trial.folder / "power.log", random.Random(1)
    succeeded(machine.attempt(*command, given=given, under=[*STRACE, "-o", str(log)]))
    real = Disk(machine.home).after(NO_OUTAGE)
    during = {}
    for call in disk.replay(log.read_text()):
        for outage in outages(chance):
            state = disk.after(outage)
            during[tuple(state.items())] = f"a cut after {call}, {outage.name}", state
    replayed = disk.after(NO_OUTAGE)
    # Git is not traced, and only `init` has it write.
    wrong = [path for path in real | replayed if real.get(path, 0) != replayed.get(path, 0) and ".git" not in path.split("/")]
    trial.expect(during and not wrong, f"{command}: the replay differs from the real disk in {wrong}")
    sample = list(during.values())[::QUICK_STRIDE if trial.quick else 1]
    at_end = [(f"a cut at the end, {outage.name}", disk.after(outage)) for outage in outages(chance)]
    for has_answered, states in [(False, sample), (True, at_end[:1] if trial.quick else at_end)]:
        for name, state in states:
            disk.restore(state)
            trial.counts["power cuts"] += 1
            yield name, has_answered
    disk.restore(real)


def settings(trial: Trial, machine: Machine) -> None:
    for name, has_answered in cuts(trial, machine, "init", "vault", "--yes"):
        if not has_answered:
            again = machine.attempt("init", "vault", "--yes")
            trial.expect(again.returncode == 0, f"init with {name}: cannot be repeated: {again.stderr}")
        checked = machine.attempt("check")
        trial.expect(checked.returncode == 0 and (machine.vault / "AGENTS.md").exists()
                     and "vault" in (machine.home / ".config/rutter/config.toml").read_text(),
                     f"init with {name}: {checked.stderr}{checked.stdout}")


def archive(trial: Trial, machine: Machine) -> None:
    """A session is imported, and again when it has grown."""
    records = [json.dumps({"type": "user", "uuid": said, "sessionId": "s0", "message": {"role": "user", "content": said}}) + "\n"
               for said in SAID]
    command = ("import", "--host", "claude", str(machine.home / "s0.jsonl"))
    for turns in (1, 2):
        machine.write("s0.jsonl", "".join(records[:turns]))
        for name, has_answered in cuts(trial, machine, *command):
            kept = machine.attempt("show", "session:s0").stdout
            trial.expect(all(said in kept for said in SAID[:turns - 1 + has_answered]), f"import with {name}: {kept!r} is left")
            again, shown = machine.attempt(*command), machine.attempt("show", "session:s0").stdout
            trial.expect(again.returncode == 0 and all(shown.count(f"**User:** {said}") == 1 for said in SAID[:turns]),
                         f"import with {name}: repeating it gives {again.stderr}{shown!r}")


def spool(trial: Trial, machine: Machine) -> None:
    """A session that has begun is archived, and one that has ended gets one record."""
    transcript = machine.transcript("s1", "Count the gannets.")

    def records() -> int:
        return sum(file.read_text().count('session: "s1"') for file in machine.vault.glob("ops/sessions/**/*.md"))

    for event in ("SessionStart", "SessionEnd", None):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(machine.home), "transcript_path": transcript}
        command = ("hook", "--host", "claude") if event else ("capture",)
        for name, has_answered in cuts(trial, machine, *command, given=json.dumps(payload)):
            done, name = machine.attempt("capture"), f"{event or 'capture'} with {name}"
            trial.expect(done.returncode == 0 and records() <= 1, f"{name}: {records()} records; {done.stderr}")
            if has_answered or not event:
                trial.expect("gannets" in machine.attempt("show", "session:s1").stdout, f"{name}: the session is lost")
                trial.expect(records() == (event != "SessionStart"), f"{name}: {records()} records")


def backup(trial: Trial, machine: Machine) -> None:
    for name, has_answered in cuts(trial, machine, "backup", "save", "backup.age"):
        if has_answered or (machine.home / "backup.age").exists():
            done = machine.attempt("backup", "restore", "backup.age")
            trial.expect(done.returncode == 0, f"backup with {name}: {done.stderr}")


def run(trial: Trial) -> None:
    for change in changes(trial):
        copy(change.saved, change.machine.home)
        for name, has_answered in cuts(trial, change.machine, *change.command):
            change.judge(name, 0 if has_answered else 1)
    machine = Machine(trial, "device")
    for part in (settings, archive, spool, backup):
        part(trial, machine)
