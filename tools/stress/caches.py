"""Damages each file of the cache in turn. The next command must answer as before.

A search does not read the checksums of vectors and postings, so a byte flipped there may count
until `index`, which does.
"""
import random
import time
from collections.abc import Iterator

from .machine import Machine, Trial, copy, files

FLIPS = 6
QUICK_STRIDE = 9
SETTLING_SECONDS = 2.5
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
    machine.commit("api", "Start")
    # A file that has just changed is read again whatever the cache says, which would hide damage.
    time.sleep(SETTLING_SECONDS)
    machine.json("index")
    search, callers = ("search", "how often do gauges measure tides"), ("code", "callers", "backoff")
    cache, saved, chance = machine.home / ".cache", trial.folder / "saved", random.Random(1)
    first = machine.json(*search)
    trial.expect(first["hits"] and not first["degraded"], f"the model is needed: {first['degraded']}")
    of_notes = files(cache)
    trial.expect(machine.json(*callers, folder="api")["callers"], "no callers")
    before = {command: machine.attempt("--json", *command, folder="api").stdout for command in (search, callers)}
    copy(cache, saved)
    contents = {path: content for path, content in files(cache).items() if content}
    trial.counts["files"] = len(contents)
    cases = [(path, *damage) for path, content in contents.items() for damage in damaged(content, chance)]
    for path, how, content in cases[::QUICK_STRIDE if trial.quick else 1]:
        copy(saved, cache)
        (cache / path).write_bytes(content)
        command = search if path in of_notes else callers
        done = machine.attempt("--json", *command, folder="api")
        trial.counts["damages"] += 1
        is_unchecked = "flipped" in how and ("/vectors-" in path or "/lexical/" in path)
        if is_unchecked and done.returncode == 0 and done.stdout != before[command]:
            trial.counts["of them mended only by `index`"] += 1
            machine.json("index")
            done = machine.attempt("--json", *command, folder="api")
        trial.expect(done.stdout == before[command], f"{path}, {how}: {done.returncode} {done.stderr}{done.stdout}")
