#!/usr/bin/env python3
"""Time rutter on a vault, on ten times that vault, and on 100,000 notes, in one run.

usage: benchmark_scale.py RUTTER VAULT --questions FILE --qmd QMD [--work DIR]

The larger vaults are made from VAULT's own text, so their vocabulary is no larger: ten copies, and
100,000 pieces of 1,500 characters. Each note gets a title of its own, so no two passages are the same.
Embedding all that would take an hour, so every stored vector is random: rutter gets them from an
endpoint on loopback, and its cache is then renamed to the real model's. Random vectors scatter a
question's neighbours over the whole file, which costs more than real ones do. Questions are embedded
by the real model. Linux only.
"""
import argparse
import base64
import itertools
import json
import os
import random
import shutil
import struct
import tempfile
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import scratch

COPIES, PIECES, PIECE_CHARS, DIMENSIONS, ROUNDS = 10, 100_000, 1_500, 384, 25
NOISE = struct.pack(f"{1 << 22}f", *(random.random() - 0.5 for _ in range(1 << 22)))


class RandomVectors(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        starts = (4 * random.randrange(len(NOISE) // 4 - DIMENSIONS) for _ in texts)
        vectors = (base64.b64encode(NOISE[start:start + 4 * DIMENSIONS]).decode() for start in starts)
        body = json.dumps({"data": [{"index": index, "embedding": one} for index, one in enumerate(vectors)]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def make_vaults(source: Path, work: Path) -> dict[str, Path]:
    notes = {file.relative_to(source): file.read_text() for file in sorted(source.rglob("*.md"))}
    vaults = {name: work / name for name in ("1x", f"{COPIES}x", f"{PIECES}-notes")}
    once, copies, pieces = vaults.values()

    def write(file: Path, text: str) -> None:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    for vault, times in ((once, 1), (copies, COPIES)):
        for copy, (path, text) in itertools.product(range(times), notes.items()):
            write(vault / str(copy) / path.with_stem(f"{path.stem}-{copy}"), text.replace("\n# ", f"\n# {copy} ", 1))
    everything = "\n\n".join(notes.values())
    for number in range(PIECES):
        start = number * PIECE_CHARS % (len(everything) - PIECE_CHARS)
        write(pieces / str(number // 500) / f"{number}.md", f"# Piece {number}\n\n{everything[start:start + PIECE_CHARS]}\n")
    return vaults


def main() -> None:
    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    for name in ("rutter", "vault", "--questions", "--qmd", "--work"):
        parser.add_argument(name, type=os.path.abspath)
    args = parser.parse_args()
    questions = [json.loads(line)["question"] for line in Path(args.questions).read_text().splitlines()]
    server = HTTPServer(("127.0.0.1", 0), RandomVectors)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(args.work or temporary)
        vaults, home = make_vaults(Path(args.vault), work), Path(temporary, "home")
        peaks = {(name, verb): 0.0 for name in vaults for verb in ("index", "search")}

        def rutter(name: str, verb: str, *arguments: str) -> None:
            # A child's own peak counts this process's too, so GNU time stands between them.
            command = [args.rutter, "--json", "--vault", str(vaults[name]), verb, *arguments]
            reply = json.loads(scratch.run(["time", "-f", "%M", "-o", f"{temporary}/peak", *command], work, home))
            peaks[name, verb] = max(peaks[name, verb], int(Path(temporary, "peak").read_text()) / 1024)
            assert not reply["degraded"], reply

        def forget() -> None:
            shutil.rmtree(home / ".cache", ignore_errors=True)

        indexing = scratch.medians(1, {name: partial(rutter, name, "index", "--keyword") for name in vaults}, forget)
        config = home / ".config/rutter/config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(f'[models]\nendpoint = "http://127.0.0.1:{server.server_port}/v1"\nembedder = "random"\n')
        for name in vaults:
            rutter(name, "index")
        config.unlink()
        (work / "small").mkdir(exist_ok=True)
        (work / "small/note.md").write_text("A note, to learn what the real model's cache is called.")
        scratch.run([args.rutter, "index"], work / "small", home)
        real = next(home.glob(".cache/rutter/index/small-*/vectors-*")).name
        for cache in list(home.glob(".cache/rutter/index/*/vectors-*")):
            cache.rename(cache.with_name(real))
        scratch.run([*scratch.OFFLINE, args.qmd, "collection", "add", args.vault, "--name", "vault"], work, home)

        turns = itertools.cycle(questions)
        asked = [next(turns)]

        def search(name: str) -> None:
            rutter(name, "search", "--", asked[-1])

        for name in vaults:
            search(name)
            peaks[name, "search"] = 0
        time.sleep(1)
        asking = scratch.medians(ROUNDS, {
            **{name: partial(search, name) for name in vaults},
            "qmd": lambda: scratch.run([*scratch.OFFLINE, args.qmd, "search", asked[-1]], work, home),
        }, lambda: asked.append(next(turns)))
    print("| Vault | Keyword index | Its peak memory | Hybrid search | Its peak memory |\n|---|---|---|---|---|")
    for name in vaults:
        print(f"| {name} | {indexing[name]:.1f} s ({indexing[name] / indexing['1x']:.1f} ×) | {peaks[name, 'index']:.0f} MB "
              f"| {asking[name] * 1000:.0f} ms ({asking[name] / asking['1x']:.1f} ×) | {peaks[name, 'search']:.0f} MB |")
    print(f"`qmd search` on the vault itself: {asking['qmd'] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
