"""Damages each file of the cache in turn. The next command must answer as before."""
import itertools
import json
import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from .faults import PAGE, small_disk
from .machine import Machine, Trial, copy, files

FLIPS = 6
QUICK_STRIDE = 23
SETTLING_SECONDS = 2.5
SEARCH, CALLERS = ("search", "how often do gauges measure tides"), ("code", "callers", "backoff")
RECALL = ("recall", "why do we sample the gauges each minute?")
NOTES = {"tides": "There are two tides a day.", "gauges": "Gauges measure the [[tides]] each minute.",
         "retries": "We retry three times, since the gateway drops bursts from gauges."}


def damaged(content: bytes, chance: random.Random) -> Iterator[tuple[str, bytes]]:
    yield "emptied", b""
    yield "halved", content[:len(content) // 2]
    yield "one byte short", content[:-1]
    yield "zeroed", bytes(len(content))
    for at in (chance.randrange(len(content)) for _ in range(FLIPS)):
        yield f"byte {at} of {len(content)} flipped", content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1:]


def run(trial: Trial) -> None:
    machine = Machine(trial, with_model=True)
    machine.write("vault/rutter.toml", "format = 1\n")
    for name, text in NOTES.items():
        machine.write(f"vault/notes/{name}.md", f"# {name.title()}\n\n{text}\n")
    machine.json("init", "vault", "--yes")
    machine.write("api/retry.py", "def backoff():\n    pass\n\ndef send():\n    backoff()\n")
    machine.commit("api", "Let the gauges measure tides less often")
    machine.write("transcripts/s1.jsonl", json.dumps({
        "type": "user", "uuid": "u1", "sessionId": "s1", "cwd": str(machine.home / "api"), "timestamp": "2026-01-05T10:00:00Z",
        "message": {"role": "user", "content": "The gauges measure tides too often, so we sample them each minute."}}) + "\n")
    machine.json("import", "--host", "claude", "transcripts/s1.jsonl")
    # A file that has just changed is read again whatever the cache says, which would hide damage.
    time.sleep(SETTLING_SECONDS)
    machine.json("index", folder="api")
    cache, saved, chance = machine.home / ".cache", trial.folder / "saved", random.Random(1)
    first = machine.json(*SEARCH, folder="api")
    trial.expect(len(first["hits"]) > len(NOTES) and not first["degraded"], f"the model is needed: {first['degraded']}")
    of_search = files(cache)
    trial.expect(machine.json(*CALLERS, folder="api")["callers"], "no callers")
    before = {command: machine.attempt("--json", *command, folder="api").stdout for command in (SEARCH, CALLERS, RECALL)}
    trial.expect("sample them" in before[RECALL], f"the session is not recalled: {before[RECALL]}")
    copy(cache, saved)
    contents = {path: content for path, content in files(cache).items() if content}
    trial.counts["files"] = len(contents)
    cases = [(path, *damage) for path, content in contents.items() for damage in damaged(content, chance)]
    for path, how, content in cases[::QUICK_STRIDE if trial.quick else 1]:
        copy(saved, cache)
        (cache / path).write_bytes(content)
        command = RECALL if "/sessions/" in path else SEARCH if path in of_search else CALLERS
        done = machine.attempt("--json", *command, folder="api")
        trial.counts["damages"] += 1
        trial.expect(done.stdout == before[command], f"{path}, {how}: {done.returncode} {done.stderr}{done.stdout}")
    fill_disk(trial, machine, saved)


def fill_disk(trial: Trial, machine: Machine, saved: Path) -> None:
    """With ever more room for the cache, a search finds a new note, and says if it could not save the index."""
    machine.write("vault/notes/gulls.md", "# Gulls\n\nThey nest on the gauges.\n")
    for pages, has_index in itertools.product(range(0, 24, 12 if trial.quick else 1), (True, False)):
        with small_disk(machine.home / ".cache") as (disk, enter):
            if has_index:
                shutil.copytree(saved, disk, dirs_exist_ok=True)
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - pages * PAGE))
            search = ("--json", "--vault", str(machine.vault), "search", "gulls gauges")
            done, doctor = machine.attempt(*search, under=enter), machine.attempt("doctor", under=enter)
            (disk / "filler").unlink()
            later = machine.attempt(*search, under=enter)
        name = f"{pages} pages free, {'an' if has_index else 'no'} index"
        trial.counts["full disks"] += 1
        for reply in (done, later):
            trial.expect("gulls.md" in reply.stdout and "gauges.md" in reply.stdout, f"{name}: {reply.stderr}{reply.stdout}")
        trial.expect(pages or "cannot be saved" in done.stdout, f"{name}: the search is not said to be degraded")
        trial.expect('"degraded":null' in later.stdout.replace(" ", ""), f"{name}: still degraded with room: {later.stdout}")
        trial.expect("disk is full" in doctor.stdout, f"{name}: doctor says {doctor.stdout}")
