"""Inputs past each limit, or made to be slow, under a cap on memory and processor time."""
import http.client
import json
import subprocess
from collections.abc import Iterator

from .machine import Machine, Trial

MIB = 1 << 20
CAP = ["prlimit", f"--data={1024 * MIB}", "--cpu=10", "--core=0"]
DEEP = 20_000
HANDSHAKE = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
    "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}})


def notes() -> Iterator[tuple[str, str, str]]:
    """A file's name, its text, and what `check` must say of it, if it is refused."""
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    yield "large.md", "word\n" * (7 * MIB), "larger than 32 MiB"
    yield "aliases.md", f"---\na0: &a0 [x]\n{aliases}---\n", "frontmatter-invalid"
    yield "wide-aliases.md", f"---\na: &a {'x' * 100_000}\nb: [{'*a, ' * 20_000}]\n---\n", "frontmatter-invalid"
    yield "deep-yaml.md", f"---\na: {'[' * DEEP}{']' * DEEP}\n---\n", "frontmatter-invalid"
    yield "deep-list-yaml.md", f"---\na:\n{'- ' * DEEP}x\n---\n", "frontmatter-invalid"
    yield "large-yaml.md", "---\n" + "".join(f"a{n}: b: c\n" for n in range(100_000)) + "---\n", "frontmatter-invalid"
    yield "deep.jsonl", f'{{"id": "a", "statement": {"[" * DEEP}{"]" * DEEP}}}\n', "row-invalid"
    yield "embeds-itself.md", "# Loop\n\n![[embeds-itself]]\n", ""
    for name, piece in {"line": "word ", "word": "x", "quotes": "> ", "lists": "- ", "brackets": "[", "stars": "*a ",
                        "wikilinks": "[[", "images": "![a](", "comments": "%% ", "html": "<!-- ", "tags": "#a ",
                        "headings": "# a\n", "links": "[[home]] ", "marks": "<rutter-memory>"}.items():
        yield f"{name}.md", piece * (MIB // len(piece)) + "end\n", ""


def try_notes(trial: Trial, machine: Machine) -> None:
    for name, text, refusal in list(notes())[:4 if trial.quick else None]:
        path = f"{'facts' if name.endswith('jsonl') else 'notes'}/{name}"
        machine.write(f"vault/{path}", text)
        for command in [("search", "--mode", "keyword", "lighthouse word end"), ("show", path), ("check",)]:
            done = machine.attempt("--json", *command, under=CAP)
            trial.expect(done.returncode in (0, 1, 2, 3) and '"internal"' not in done.stdout + done.stderr,
                         f"{command[0]} of {name} ended with {done.returncode}: {done.stderr}")
            if done.returncode < 0:
                break
            if command[0] == "search":
                trial.expect("notes/lighthouse.md" in done.stdout, f"{name} hides another note")
        trial.expect(refusal in done.stdout, f"check of {name} does not say `{refusal}`: {done.stdout}")
        (machine.vault / path).unlink()
        trial.counts["files"] += 1


def try_streams(trial: Trial, machine: Machine) -> None:
    """Each input never ends, so only a limit can stop it."""
    machine.write("paper.md", "# Tides\n\nThere are two a day.\n")
    machine.json("learn", "files", "paper.md")
    order = machine.json("work")["orders"][0]["id"]
    log = machine.home / ".local/share/rutter/hooks.log"
    for command, start, filler, refusal in [
        (["hook", "--host", "claude"], '{"prompt": "', "x", "gave up"),
        (["hook", "--host", "claude"], "", "[", "recursion limit"),
        (["work", "submit", order], '{"a": "', "x", "16 MiB"),
        (["init", "new", "--yes", "--answers", "-"], "a: ", "x", "MiB"),
    ]:
        log.unlink(missing_ok=True)
        feed = ["sh", "-c", f'{{ cat; tr "\\0" "{filler}" </dev/zero; }} | "$@"', "sh"]
        done = machine.attempt(*command, given=start, under=[*feed, *CAP])
        said = done.stderr + (log.read_text() if log.exists() else "")
        trial.expect(refusal in said and done.returncode in (0, 2, 3), f"{command} ended with {done.returncode}: {said}")
        trial.counts["requests"] += 1


def try_mcp(trial: Trial, machine: Machine) -> None:
    ping = '{{"jsonrpc": "2.0", "id": {}, "method": "ping", "params": {{"a": {}}}}}'.format
    lines = [HANDSHAKE, ping(1, json.dumps("x" * 16 * MIB)), ping(2, "[" * DEEP + "]" * DEEP), ping(3, 0), ""]
    done = machine.attempt("mcp", given="\n".join(lines), under=CAP)
    replies = {reply.get("id"): reply for reply in map(json.loads, done.stdout.splitlines())}
    trial.expect("error" in replies.get(1, {}) and "result" not in replies.get(2, {}) and "result" in replies.get(3, {}),
                 f"MCP ended with {done.returncode}: {list(replies.values())[1:]}")
    trial.counts["requests"] += 2


def try_page(trial: Trial, machine: Machine) -> None:
    machine.write("vault/notes/loop.md", "![[loop]]\n\n" + "> " * DEEP + "deep\n")
    command = [*CAP, machine.binary, "--json", "ui", "--port", "0"]
    with subprocess.Popen(command, cwd=machine.home, env=machine.environment, stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline() if server.stdout else "")
            for route, body, status in [("search", " " * (2 * MIB + 1), 413), ("search", "[" * DEEP, 400),
                                        ("page/note", '{"ref": "notes/loop.md"}', 200)]:
                connection = http.client.HTTPConnection("127.0.0.1", address["port"])
                connection.request("POST", f"/api/{route}", body, {"Authorization": f"Bearer {address['token']}"})
                reply = connection.getresponse()
                trial.expect(reply.status == status, f"the page's {route} gave {reply.status}: {reply.read(200)!r}")
                connection.close()
                trial.counts["requests"] += 1
        finally:
            server.kill()


def run(trial: Trial) -> None:
    machine = Machine(trial)
    machine.json("init", "vault", "--yes")
    machine.write("vault/notes/lighthouse.md", "# Lighthouse\n")
    try_notes(trial, machine)
    try_streams(trial, machine)
    try_mcp(trial, machine)
    try_page(trial, machine)
