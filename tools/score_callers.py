#!/usr/bin/env python3
"""Check `rutter code callers` against a language server.

usage: score_callers.py RUTTER REPO --ending rs|py|ts --server COMMAND [--codegraph PATH] [--seed N] [--show]

Functions are drawn at random from the server's own outlines, until 30 have a caller. The server is
asked for the definition at every place where a function's name is followed by arguments; those that
lead to the function are its true calls. A call that the server cannot follow counts against whoever
reports it. REPO is not changed. --show lists the differences.
"""
import argparse
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import scratch

SAMPLE = 30
METHOD, FUNCTION = 6, 12
LANGUAGES = {"rs": "rust", "py": "python", "ts": "typescript"}
Place = tuple[str, int]


@dataclass(frozen=True)
class Function:
    path: str
    owner: str
    name: str
    line: int


class Server:
    def __init__(self, command: str, root: Path) -> None:
        self.root, self.sent = root, 0
        self.process = subprocess.Popen(
            shlex.split(command), cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        abilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
                     "experimental": {"serverStatusNotification": True}, "general": {"positionEncodings": ["utf-16"]}}
        options = {"checkOnSave": False, "cargo": {"features": "all"}, "cachePriming": {"enable": False},
                   "diagnostics": {"enable": False}, "tsserver": {"useSyntaxServer": "never"}}
        self.ask("initialize", {"processId": os.getpid(), "rootUri": root.as_uri(), "capabilities": abilities,
                                "initializationOptions": options})
        self.send({"method": "initialized", "params": {}})
        while "rust-analyzer" in command and not self.receive().get("params", {}).get("quiescent"):
            pass

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        headers = dict(line.lower().split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        message = json.loads(self.process.stdout.read(int(headers[b"content-length"])))
        if "method" in message and "id" in message:
            self.send({"id": message["id"], "result": None})
        return message

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": params})
        while "method" in (reply := self.receive()) or reply["id"] != self.sent:
            pass
        return reply.get("result") or []

    def document(self, path: str) -> dict[str, str]:
        return {"uri": (self.root / path).as_uri()}

    def functions(self, path: str, language: str, text: str) -> Iterator[Function]:
        opened = {**self.document(path), "languageId": language, "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        waiting = [("", one) for one in self.ask("textDocument/documentSymbol", {"textDocument": self.document(path)})]
        lines = text.split("\n")
        for owner, one in waiting:
            waiting += [(f"{owner}.{one['name']}", child) for child in one.get("children") or []]
            line = one["selectionRange"]["start"]["line"]
            # An outline may list imports and anonymous callbacks too.
            is_defined = re.search(rf"\b{re.escape(one['name'])}\s*[(<]", lines[line])
            if one["kind"] in (METHOD, FUNCTION) and one["name"].isidentifier() and is_defined:
                yield Function(path, owner, one["name"], line + 1)

    def definitions(self, path: str, line: int, column: int) -> set[Place]:
        where = {"textDocument": self.document(path), "position": {"line": line - 1, "character": column}}
        found = self.ask("textDocument/definition", where)
        prefix = f"file://{self.root}/"
        return {(unquote(one["uri"]).removeprefix(prefix), one["range"]["start"]["line"] + 1) for one in found}


def true_calls(server: Server, texts: dict[str, str], overloads: list[Function]) -> set[Place]:
    name, own = overloads[0].name, {(one.path, one.line) for one in overloads}
    call = re.compile(rf"(?<![\w$]){name}(?=\s*(?:(?:::)?<.*>)?(?:\?\.|!)?\()|(?<=@){name}\b")
    return {(path, number) for path, text in texts.items() if name in text
            for number, line in enumerate(text.split("\n"), 1)
            if (path, number) not in own and not line.lstrip().startswith(("//", "* ", "# ", ">>>"))
            for found in call.finditer(line) if own & server.definitions(path, number, found.start())}


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "repo", "--codegraph"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--ending", required=True, choices=LANGUAGES)
    parser.add_argument("--server", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        repo, home = Path(shutil.copytree(args.repo, Path(work, Path(args.repo).name))), Path(work, "home")
        texts = {str(file.relative_to(repo)): file.read_text() for file in sorted(repo.rglob(f"*.{args.ending}"))}
        server = Server(args.server, repo)
        functions = [one for path, text in texts.items() for one in server.functions(path, LANGUAGES[args.ending], text)]
        groups: dict[tuple[str, str, str], list[Function]] = {}
        for one in functions:
            if not one.name.startswith("__"):
                groups.setdefault((one.path, one.owner, one.name), []).append(one)
        sample: list[tuple[Function, set[Place]]] = []
        for overloads in random.Random(args.seed).sample(list(groups.values()), len(groups)):
            if len(sample) < SAMPLE and (calls := true_calls(server, texts, overloads)):
                sample.append((max(overloads, key=lambda one: one.line), calls))
        server.process.kill()
        scores: dict[str, list[tuple[set[Place], set[Place]]]] = {"rutter": []}
        if args.codegraph:
            scratch.run([*scratch.OFFLINE, args.codegraph, "init"], repo, home)
            scores["codegraph"] = []
        for one, calls in sample:
            reply = json.loads(scratch.run([args.rutter, "--json", "code", "callers", f"{one.path}:{one.line}"], repo, home))
            ours = {(call["path"], call["line"]) for call in reply["callers"]}
            scores["rutter"].append((ours, calls))
            if args.codegraph:
                scores["codegraph"].append((codegraph_callers(args.codegraph, repo, home, one), calls))
            for mark, places in (("extra", ours - calls), ("missed", calls - ours)) if args.show else ():
                for path, line in sorted(places)[:3]:
                    print(f"{one.owner}.{one.name} {mark} ({len(places)}) {path}:{line} {texts[path].splitlines()[line - 1].strip()[:90]}")
    for name, pairs in scores.items():
        right = sum(len(found & true) for found, true in pairs)
        reported, true_total = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
        print(f"{name}: precision {right / max(reported, 1):.2f}, recall {right / true_total:.2f}, {true_total} true")


def codegraph_callers(codegraph: str, repo: Path, home: Path, function: Function) -> set[Place]:
    """The calls of the same definition, without imports and other references."""
    printed = scratch.run([*scratch.OFFLINE, codegraph, "callers", function.name, "--json", "--limit", "1000"], repo, home)
    groups = json.loads(printed).get("definitions", []) if printed.startswith("{") else []
    own = [group for group in groups if group["definition"]["filePath"] == function.path]
    own.sort(key=lambda group: abs(group["definition"]["startLine"] - function.line))
    files = {caller["id"]: caller["filePath"] for group in own for caller in group["callers"]}
    return {(files[edge["source"]], edge["line"]) for group in own[:1] for edge in group["edges"] if edge["kind"] == "calls"}


if __name__ == "__main__":
    main()
