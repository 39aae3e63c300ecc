"""A small client of the Language Server Protocol. The server runs in a scratch home, without a network."""
import json
import shlex
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import scratch

Place = tuple[str, int]


class Server:
    def __init__(self, command: str, root: Path, home: Path) -> None:
        self.root, self.sent, self.is_clangd = root, 0, "clangd" in command
        self.process = subprocess.Popen([*scratch.OFFLINE, *shlex.split(command)], cwd=root, env=scratch.environment(home),
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        abilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
                     "experimental": {"serverStatusNotification": True}, "general": {"positionEncodings": ["utf-16"]}}
        options = {"checkOnSave": False, "cargo": {"features": "all"}, "cachePriming": {"enable": False},
                   "diagnostics": {"enable": False}, "tsserver": {"useSyntaxServer": "never"},
                   "disableAutomaticTypingAcquisition": True}
        reply = self.ask("initialize", {
            "processId": None, "rootUri": root.as_uri(), "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": abilities, "initializationOptions": {} if "gopls" in command else options})
        self.version = str(reply.get("serverInfo", {}).get("version", ""))[:80]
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
        length = 0
        while (line := self.process.stdout.readline()) != b"\r\n":
            if not line:
                raise SystemExit("The language server has ended.")
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
        message = json.loads(self.process.stdout.read(length))
        if "method" in message and "id" in message:
            settings = [None for _ in message["params"]["items"]] if message["method"] == "workspace/configuration" else None
            self.send({"id": message["id"], "result": settings})
        return message

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": params})
        while "method" in (reply := self.receive()) or reply["id"] != self.sent:
            pass
        return reply.get("result") or []

    def document(self, path: str) -> dict[str, str]:
        return {"uri": (self.root / path).as_uri()}

    def outline(self, path: str, language: str, text: str) -> Any:
        """Opens the file, too."""
        opened = {**self.document(path), "languageId": language, "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        return self.ask("textDocument/documentSymbol", {"textDocument": self.document(path)})

    def definitions(self, path: str, line: int, before: str) -> dict[Place, int]:
        """Of the name that follows the text `before` on a line. Each has its column."""
        position = {"line": line - 1, "character": len(before.encode("utf-16-le")) // 2}
        where = {"textDocument": self.document(path), "position": position}
        # Where the compiler knows no symbol, clangd would guess by the name alone.
        is_known = not self.is_clangd or self.ask("textDocument/symbolInfo", where)
        found = self.ask("textDocument/definition", where) if is_known else []
        starts = [(unquote(one["uri"]).removeprefix(f"file://{self.root}/"), one["range"]["start"])
                  for one in (found if isinstance(found, list) else [found])]
        starts.sort(key=lambda one: -one[1]["character"])
        return {(path, start["line"] + 1): start["character"] for path, start in starts}

    def end(self) -> None:
        self.process.terminate()
        self.process.communicate()
