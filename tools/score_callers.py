#!/usr/bin/env python3
"""Check `rutter code callers` against a language server, in two steps.

usage: score_callers.py sample REPO TRUTH --language LANGUAGE --server COMMAND [--name NAME] [--seed N]
       score_callers.py score RUTTER TRUTH... [--codegraph PATH] [--repo PATH] [--show]

`sample` draws functions, methods, constants and fields in turn from the server's own outlines, until 40
have a use, and writes them to the JSON file TRUTH. A use is a line where the name stands and the
server's go-to-definition leads to it. Comments are no uses. Imports, the definition itself and files of
other languages count neither way.

`score` compares each tool's answers with that. A use that the server cannot follow counts against
whoever reports it. The repository is not changed. --show lists rutter's differences.
"""
import argparse
import itertools
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import scratch
from language_server import Place, Server

SAMPLE = 40
KINDS = ("function", "method", "constant", "field")
# The protocol's kinds of symbol.
VARIABLES = (13, 14)
CALLABLE, VALUE, ENUM_MEMBER, CONSTRUCTOR = {6, 12}, {7, 8, 13, 14}, 22, 9
TYPES, LUA_LITERALS = {5, 10, 11, 23}, {15, 16, 17, 18, 19}
STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


@dataclass(frozen=True)
class Language:
    endings: tuple[str, ...]
    comment: str
    # Lines that count neither way.
    imports: str
    # A header declares what another file defines, and the server leads from each to the other.
    has_headers: bool = False


LANGUAGES = {
    "dart": Language((".dart",), r"//|/\*|^\s*\* ", r"^(?:import|export)\s+['\"][^;]*;"),
    "go": Language((".go",), r"//|/\*", r"^import\s*(?:\([^)]*\)|.*)"),
    "lua": Language((".lua",), "--", r"^\s*local [\w, ]+= *require\b *\(?['\"][^'\"]*['\"]\)?(?:\.\w+)? *$"),
    "objective-c": Language((".m", ".h"), "//",
                            r"^[#@] *(?:import|include|synthesize|dynamic)\b.*|/\*[\s\S]*?\*/", has_headers=True),
    "python": Language((".py",), "#", r"^[ \t]*(?:from \S+ )?import (?:\([^)]*\)|.*)|^__all__ = [\[(][^\])]*"),
    "rust": Language((".rs",), r"//|/\*", r"^[ \t]*(?:pub\S* )?use [^;]*;"),
    "typescript": Language((".ts", ".tsx"), r"//|/\*|^\s*\* ",
                           r"^(?:import|export)\s+(?:type\s+)?(?:\w+,\s*)?\{[^}]*\}|^import .*"),
}


@dataclass(frozen=True)
class Definition:
    path: str
    line: int
    owner: str
    name: str
    kind: str


def definitions_in(path: str, lines: list[str], outline: Any, owner: str = "", within: int = 0) -> Iterator[Definition]:
    """Without what is local to a function. `within` is the kind of the symbol around."""
    for one in outline:
        kind, line = one["kind"], one["selectionRange"]["start"]["line"]
        # Servers write `(*Store).Put`, `Store:put`, `-put:into:` and `Store(Category)`.
        written = re.sub(r"(?<=\w)\(.*\)$", "", one["name"])
        parts = re.findall(r"[\w$]+", written)
        # tsserver lists a function that a constant holds as a variable, with its locals.
        is_local = within in VARIABLES and kind in VARIABLES and path.endswith((".ts", ".tsx"))
        if not parts or " " in written or line >= len(lines) or is_local:
            continue
        is_selector = written.startswith(("-", "+"))
        name = parts[0] if is_selector else parts[-1]
        is_member = bool(within) or len(parts) > 1 or is_selector
        is_value = kind in VALUE or kind in LUA_LITERALS and path.endswith(".lua")
        if kind in CALLABLE:
            sort = "method" if kind == 6 or within in TYPES else "function"
        elif kind == ENUM_MEMBER or is_value and (not is_member or within == 10):
            sort = "constant"
        else:
            sort = "field" if is_value else ""
        # An outline may list imports and anonymous callbacks too.
        if sort and name != "constructor" and not name.startswith("__") and re.search(word(name), lines[line]):
            yield Definition(path, line + 1, f"{owner}.{written}".lstrip("."), name, sort)
        if kind not in CALLABLE and kind != CONSTRUCTOR:
            yield from definitions_in(path, lines, one.get("children") or [], f"{owner}.{written}", kind)


def word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def import_lines(language: Language, path: str, text: str) -> set[Place]:
    return {(path, line + 1) for found in re.finditer(language.imports, text, re.MULTILINE)
            for line in range(text.count("\n", 0, found.end() - len(found[0].lstrip())), text.count("\n", 0, found.end()) + 1)}


def is_parameter(one: Definition, texts: dict[str, str], place: Place, column: int) -> bool:
    """A function's parameter may have its name, and stand on its line. A server may point at a whole `f = function`."""
    line = texts[place[0]].split("\n")[place[1] - 1]
    return one.kind in KINDS[:2] and bool(re.search(word(one.name), line[:column])) and line.startswith(one.name, column)


def ask_about(server: Server, language: Language, texts: dict[str, str], imports: set[Place],
              group: list[Definition], everything: list[Definition]) -> dict[str, Any]:
    """`group` has the overloads and declarations of one definition."""
    own = {(other.path, other.line) for other in group}
    namesakes = [other for other in everything if other.name == group[0].name and language.has_headers]
    # An outline lacks the body of a method that is declared elsewhere.
    head = re.compile(rf"^ *[-+] *\(.*?\)\s*{word(group[0].name)}")
    namesakes += [replace(group[0], path=path, line=number) for path, text in texts.items() if language.has_headers
                  for number, line in enumerate(text.split("\n"), 1) if head.match(line)]
    for other in namesakes:
        before = re.split(word(other.name), texts[other.path].split("\n")[other.line - 1])[0]
        is_alike = (other.owner, other.kind) == (group[0].owner, group[0].kind) and other.kind != "field"
        if is_alike and own & server.definitions(other.path, other.line, before).keys():
            group = [*group, other]
    one = max(group, key=lambda one: (os.path.splitext(one.path)[1], one.line if one.kind in KINDS[:2] else -one.line))
    own = {(other.path, other.line) for other in group}
    imports = imports | {(other.path, other.line) for other in namesakes}
    uses: set[Place] = set()
    neutral, unknown = set(own), set[Place]()
    for path, text in texts.items():
        for number, line in enumerate(text.split("\n") if one.name in text else [], 1):
            here = (path, number)
            for found in re.finditer(word(one.name), line) if one.name in line else ():
                before = line[:found.start()]
                if here in imports:
                    neutral.add(here)
                elif here not in own and not re.search(language.comment, STRING.sub("", before)):
                    targets = server.definitions(path, number, before)
                    if not targets:
                        unknown.add(here)
                    elif any(not is_parameter(one, texts, place, targets[place]) for place in own & targets.keys()):
                        # A field that is assigned in several places is defined in each.
                        (neutral if here in targets else uses).add(here)
    return {"path": one.path, "line": one.line, "symbol": one.owner, "name": one.name, "kind": one.kind,
            "own": sorted(own), "uses": sorted(uses), "neutral": sorted(neutral - uses), "unknown": sorted(unknown - uses)}


def git(repo: Path, *words: str) -> str:
    return subprocess.run(["git", *words], cwd=repo, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def copy(repo: Path, work: str) -> Path:
    return Path(shutil.copytree(repo, Path(work, repo.name), symlinks=True))


def sample(args: argparse.Namespace) -> None:
    language = LANGUAGES[args.language]
    with tempfile.TemporaryDirectory() as work:
        repo = copy(args.repo, work)
        texts = {path: (repo / path).read_text(errors="replace") for path in git(repo, "ls-files", "-z").split("\0")
                 if path.endswith(language.endings) and not (repo / path).is_symlink()}
        imports = {place for path, text in texts.items() for place in import_lines(language, path, text)}
        server = Server(args.server, repo, Path(work, "home"))
        try:
            groups: dict[tuple[str, str], list[Definition]] = {}
            for path, text in texts.items():
                outline = server.outline(path, "typescriptreact" if path.endswith(".tsx") else args.language, text)
                for one in definitions_in(path, text.split("\n"), outline):
                    if (path, one.line) not in imports:
                        groups.setdefault((os.path.splitext(path)[0], one.owner), []).append(one)
            drawn = random.Random(args.seed).sample(sorted(groups.values(), key=str), len(groups))
            everything = [one for group in drawn for one in group]

            def used(kind: str) -> Iterator[dict[str, Any]]:
                asked = (ask_about(server, language, texts, imports, group, everything) for group in drawn if group[0].kind == kind)
                return (one for one in asked if one["uses"])

            turns = itertools.chain.from_iterable(itertools.zip_longest(*map(used, KINDS)))
            distinct: dict[tuple[str, int, str], dict[str, Any]] = {}
            while len(distinct) < SAMPLE and (found := next(filter(None, turns), None)):
                distinct[found["path"], found["line"], found["name"]] = found
            chosen = list(distinct.values())
        finally:
            server.end()
    about = {"repository": args.name or args.repo.name, "commit": git(args.repo, "rev-parse", "HEAD"), "checkout": str(args.repo),
             "language": args.language, "lines": sum(text.count("\n") for text in texts.values()), "server": args.server,
             "server_version": server.version, "seed": args.seed}
    args.truth.write_text(json.dumps({**about, "sample": chosen}) + "\n")
    counts = ", ".join(f"{sum(one['kind'] == kind for one in chosen)} {kind}s" for kind in KINDS)
    print(f"{about['repository']}: {counts}, {sum(len(one['uses']) for one in chosen)} uses")


def places(listed: list[Any]) -> set[Place]:
    return {(path, line) for path, line in listed}


def rutter_uses(rutter: str, repo: Path, home: Path, one: dict[str, Any]) -> set[Place]:
    """A definition that rutter does not know has no uses."""
    done = subprocess.run([rutter, "--json", "code", "callers", f"{one['path']}:{one['line']}"], cwd=repo,
                          env=scratch.environment(home), capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"rutter gave no answer for {one['path']}:{one['line']}: {(done.stderr or done.stdout).strip()[:200]}")
        return set()
    reply = json.loads(done.stdout)
    return {(use["path"], use["line"]) for use in reply["callers"] + reply["indirect"] if use["basis"] != "dispatch"}


def codegraph_uses(repo: Path, one: dict[str, Any]) -> set[Place]:
    """Every call and reference in its index, which has no limit on their number, without imports and dispatch."""
    with closing(sqlite3.connect(repo / ".codegraph/codegraph.db")) as index:
        targets = {found[0] for path, line in one["own"] for found in index.execute(
            "select id from nodes where file_path = ? and (name = ? or name like ?) and kind != 'import'"
            " and ? between start_line and end_line order by start_line desc limit 1",
            (path, one["name"], f"{one['name']}:%", line))}
        edges = [edge for target in targets for edge in index.execute(
            "select file_path, start_line, end_line, line from edges join nodes on nodes.id = source where target = ?"
            " and edges.kind in ('calls', 'references', 'instantiates', 'decorates')"
            " and coalesce(provenance, '') != 'heuristic'", (target,))]
    uses: set[Place] = set()
    for path, start, end, line in edges:
        lines = (repo / path).read_text(errors="replace").split("\n")
        named = [at for at in range(line or start, min(end, len(lines)) + 1) if re.search(word(one["name"]), lines[at - 1])]
        # An edge has the first line of its expression, or no line, and then stands for the whole caller.
        uses |= {(path, at) for at in (named[:1] or [line] if line else named)}
    return uses


def figures(pairs: list[tuple[set[Place], dict[str, Any]]]) -> str:
    right = sum(len(found & places(one["uses"])) for found, one in pairs)
    reported, true = sum(len(found) for found, _ in pairs), sum(len(one["uses"]) for _, one in pairs)
    return f"precision {right / max(reported, 1):.3f} ({right}/{reported}), recall {right / max(true, 1):.3f} ({right}/{true})"


def show(repo: Path, found: set[Place], one: dict[str, Any]) -> None:
    uses, unknown = places(one["uses"]), places(one["unknown"])
    for mark, wrong in (("extra", found - uses - unknown), ("unconfirmed", found & unknown), ("missed", uses - found)):
        if wrong:
            print(f"  {one['kind']} {one['symbol']} {one['path']}:{one['line']}: {len(wrong)} {mark}")
        for path, line in sorted(wrong)[:4]:
            text = (repo / path).read_text(errors="replace").split("\n")[line - 1]
            print(f"    {path}:{line} {text.strip()[:110]}")


def score(args: argparse.Namespace, truth: dict[str, Any]) -> None:
    checkout, endings = args.repo or Path(truth["checkout"]), LANGUAGES[truth["language"]].endings
    if git(checkout, "rev-parse", "HEAD") != truth["commit"]:
        raise SystemExit(f"{checkout} is not at {truth['commit']}.")
    print(f"{truth['repository']} ({truth['language']})")
    with tempfile.TemporaryDirectory() as work:
        repo, home = copy(checkout, work), Path(work, "home")
        answers = {"rutter": [rutter_uses(args.rutter, repo, home, one) for one in truth["sample"]]}
        if args.codegraph:
            scratch.run([*scratch.OFFLINE, args.codegraph, "init"], repo, home)
            answers["codegraph"] = [codegraph_uses(repo, one) for one in truth["sample"]]
        for tool, all_found in answers.items():
            pairs = [({place for place in found - places(one["neutral"]) if place[0].endswith(endings)}, one)
                     for found, one in zip(all_found, truth["sample"], strict=True)]
            for found, one in pairs if args.show and tool == "rutter" else ():
                show(repo, found, one)
            unconfirmed = sum(len(found & places(one["unknown"])) for found, one in pairs)
            print(f"  {tool}: {figures(pairs)}; the server had no answer at {unconfirmed} of those reported")
            for kind in KINDS:
                print(f"    {kind}s: {figures([pair for pair in pairs if pair[1]['kind'] == kind])}")


def main() -> None:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(usage=(__doc__ or "").split("usage: ", 1)[1])
    steps = parser.add_subparsers(dest="step", required=True)
    first, second = (steps.add_parser(name, usage=parser.usage) for name in ("sample", "score"))
    first.add_argument("repo", type=absolute)
    first.add_argument("truth", type=absolute)
    first.add_argument("--language", required=True, choices=LANGUAGES)
    first.add_argument("--server", required=True)
    first.add_argument("--name")
    first.add_argument("--seed", type=int, default=1)
    second.add_argument("rutter", type=os.path.abspath)
    second.add_argument("truth", type=absolute, nargs="+")
    second.add_argument("--codegraph", type=os.path.abspath)
    second.add_argument("--repo", type=absolute)
    second.add_argument("--show", action="store_true")
    args = parser.parse_args()
    if args.step == "sample":
        sample(args)
    for file in args.truth if args.step == "score" else ():
        score(args, json.loads(file.read_text()))


if __name__ == "__main__":
    main()
