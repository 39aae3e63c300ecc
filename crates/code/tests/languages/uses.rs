//! Uses that are no plain calls, other names for a function, and what implements what.

use rutter_code::{Basis, Graph};

use crate::{check, index, named};

fn implementations(files: &[(&str, &str)], name: &str) -> Vec<String> {
    let index = index(files);
    let mark = |basis| {
        [(Basis::Dispatch, "~"), (Basis::Guess, "?")]
            .iter()
            .find(|it| it.0 == basis)
            .map_or("", |it| it.1)
    };
    let found = Graph::new(&index).implementations(named(&index, name));
    found.iter().map(|one| format!("{}{}", mark(one.basis), index.name(one.id))).collect()
}

fn users(files: &[(&str, &str)], name: &str) -> Vec<String> {
    let index = index(files);
    let calls = Graph::new(&index).uses(named(&index, name)).calls;
    calls.iter().map(|call| format!("{} {:?}", index.name(call.from), call.basis)).collect()
}

const STORE: &str = "package store
const Limit = 3
var (
    Default = &Disk{}
)
type Saver interface { Save(key string, size int) error }
type Store interface {
    Saver
    Shut()
}
type Stream interface {
    io.Reader
    Shut()
}
type Disk struct { Size int }
func (d *Disk) Save(name string, n int) (err error) { return nil }
type Cached struct { *Disk }
func (c Cached) Shut() {}
type Other struct { Size int }
func (o Other) Save(key string) error { return nil }
";

#[test]
fn go_constants_fields_and_types() {
    let main = "package main
import \"example.com/m/go-store\"
func run(disk store.Disk) { // => +Disk
    print(store.Limit) // => +Limit
    _ = disk.Size // => +Disk.Size
    _ = store.Default.Size // => +Default +Disk.Size
    _ = store.Other{Size: 1} // => +Other +Other.Size
    _ = []store.Disk{{Size: 1}} // => +Disk +Disk.Size
    Limit := 1
    print(Limit) // => +
    if disk := other(); disk != nil {}
    _ = disk.Size // => +Disk.Size
    store.Cached{}.Disk.Save(\"\", 1) // => Disk.Save
}";
    check(
        &[("go.mod", "module example.com/m"), ("go-store/store.go", STORE), ("main.go", main)],
        &[],
    );
}

#[test]
fn go_implements_by_signatures_and_through_embedding() {
    let user =
        "package store\nfunc keep(s Store) { s.Save(\"a\", 1) }\nfunc shut(s Stream) { s.Shut() }";
    let files = [("store.go", STORE), ("user.go", user)];
    assert_eq!(implementations(&files, "Saver"), ["Store", "~Disk", "~Cached"]);
    assert_eq!(implementations(&files, "Store"), ["~Cached"]);
    assert_eq!(implementations(&files, "Stream"), ["?Cached"]);
    assert_eq!(implementations(&files, "Saver.Save"), ["~Disk.Save"]);
    assert_eq!(users(&files, "Disk.Save"), ["keep Dispatch"]);
    assert_eq!(users(&files, "Cached.Shut"), ["shut Dispatch"]);
    assert_eq!(users(&files, "Other.Save"), [""; 0]);
}

#[test]
fn a_function_for_each_platform_is_used_on_all() {
    let one = "package a\nfunc open() {}";
    let files = [
        ("a.go", "package a\nfunc run() { open() // => a_linux.go#open a_windows.go#open\n}"),
        ("a_linux.go", one),
        ("a_windows.go", one),
    ];
    check(&files, &[]);
}

#[test]
fn protocols_and_structural_types() {
    let python = "from typing import Protocol
class Sink(Protocol):
    def put(self, item): ...
class Disk:
    def put(self, item): ...
class Fast(Disk): ...
class Tape:
    def wind(self): ...
def run(sink: Sink):
    sink.put(1)";
    assert_eq!(implementations(&[("a.py", python)], "Sink"), ["~Disk", "~Fast"]);
    assert_eq!(implementations(&[("a.py", python)], "Disk"), ["Fast"]);
    assert_eq!(users(&[("a.py", python)], "Disk.put"), ["run Dispatch"]);

    let sink = "export interface Sink { put(): void; size: number; shut?(): void }";
    let others = "import { Sink as Target } from './sink'
class Said implements Target { put() {} }
class Alike { size = 1; put() {} }
class Short { put() {} }
const literal: Target = { put() {} }";
    let files = [("others.ts", others), ("sink.ts", sink)];
    assert_eq!(implementations(&files, "Sink"), ["Said", "~Alike", "literal"]);

    let rust = "trait Sink { fn put(&self); }\nstruct Disk;\nstruct Tape;\nimpl Sink for Disk { fn put(&self) {} }\nimpl Tape { fn put(&self) {} }\nimpl Display for Tape { fn fmt(&self) {} }";
    assert_eq!(implementations(&[("lib.rs", rust)], "Sink"), ["Disk"]);
    let index = index(&[("lib.rs", rust)]);
    let bases =
        ["Tape.fmt", "Tape.put"].map(|name| Graph::new(&index).outside_caller(named(&index, name)));
    assert_eq!(bases, [Some("a library, through Display,".into()), None]);
}

#[test]
fn python_decorators_tasks_tables_and_fields() {
    let jobs = "LIMIT = 3
def timed(f): ...
@timed # => timed
def send(berth): ...
TABLE = {'send': send} # => &send
class Plain:
    depth: int
class Berth:
    depth: int
    def __init__(self):
        self.name = ''
    @property
    def free(self): ...
";
    let user = "from dock import jobs
from dock.jobs import send as post, Berth, LIMIT
def leave(berth: Berth): # => +Berth
    post.delay(berth) # => send
    jobs.send.apply_async(args=[LIMIT]) # => +LIMIT send
    Berth(depth=1) # => Berth Berth.__init__+
    jobs.Plain(depth=1) # => +Plain.depth Plain
    berth.name = berth.free # => +Berth.name Berth.free
    print(depth=2) # => +
";
    let files = [("dock/__init__.py", ""), ("dock/jobs.py", jobs), ("dock/user.py", user)];
    check(&files, &[]);
    assert_eq!(users(&files, "timed"), ["send Resolved"]);
    let index = index(&files);
    let is_offered = |name| Graph::new(&index).outside_caller(named(&index, name)).is_some();
    assert_eq!(
        ["send", "Berth.__init__", "Berth.free", "timed"].map(is_offered),
        [true, true, false, false]
    );
}

#[test]
fn ecmascript_functions_under_other_names() {
    let own = "export function weigh() {}
export const measure = weigh
function stow() {}
export { stow as pack }
function moor() {}
export default memo(moor)
function hail() {}
export const radio = { call: hail, stow }
export enum Tide { Neap, Spring = 2 }";
    let user = "import tie, { measure, radio, Tide } from '@app/own'
import { load, anchor } from '@harbour/lib'
import plain from './plain'
export function run(self) {
  measure() // => measure weigh
  load() // => stow
  tie() // => moor
  anchor() // => moor
  plain() // => src/plain.ts#default
  radio.call() // => hail radio.call
  radio.stow() // => radio.stow stow
  tie.call(self) // => moor
  on(tie.bind(self)) // => &moor
  return Tide.Neap // => +Tide +Tide.Neap
}";
    check(
        &[
            ("base.json", ""),
            (
                "lib/package.json",
                r#"{"name": "@harbour/lib", "exports": {".": {"import": "./dist/entry.js"}}}"#,
            ),
            (
                "lib/src/entry.ts",
                "export { pack as load, default as anchor } from '../../src/deep/own'",
            ),
            ("src/deep/own.ts", own),
            ("src/plain.ts", "export default function () {}"),
            ("src/tsconfig.json", r#"{"extends": "../tsconfig.base"}"#),
            ("src/user.ts", user),
            (
                "tsconfig.base.json",
                "{ // Aliases.\n\"compilerOptions\": {\"baseUrl\": \"src\", \"paths\": {\"@app/*\": [\"deep/*\"],}}}",
            ),
        ],
        &[],
    );
}

#[test]
fn commonjs_and_jsx() {
    let user = "const one = require('./one')
const { first: renamed } = require('./many')
const ui = require('./many')
function run() {
  one() // => one single
  renamed() // => default.first inner
  return <ui.Row onClick={one}></ui.Row> // => &single Row
}";
    let many = "function inner() {}\nfunction Row() {}\nmodule.exports = { first: inner, Row }";
    check(
        &[
            ("many.js", many),
            ("one.js", "function single() {}\nmodule.exports = single"),
            ("user.js", user),
        ],
        &[],
    );
}

#[test]
fn rust_java_and_ruby() {
    let rust = "const LIMIT: u32 = 3;
enum Tide { Neap }
struct Berth { depth: u32 }
macro_rules! twice { () => {} }
fn run(berth: Berth) { // => +Berth
    println!(\"{}\", LIMIT); // => +LIMIT
    assert!(berth.depth > 1); // => +Berth.depth
    let _ = Tide::Neap; // => +Tide +Tide.Neap
    let _ = Berth { depth: 1 }; // => +Berth +Berth.depth
    twice!(); // => twice
}";
    check(&[("lib.rs", rust)], &[]);
    let java = "import static app.Limits.MOST;\nclass Main {\n int size;\n void run(int other) {\n size = MOST + other; // => +Limits.MOST +Main.size\n }\n}";
    check(
        &[
            ("app/Limits.java", "package app;\nclass Limits { static int MOST; }"),
            ("b/Main.java", java),
        ],
        &[],
    );
    let ruby = "class SendJob\n def perform; end\nend\ndef leave\n SendJob.perform_later(1) # => SendJob.perform\nend";
    check(&[("job.rb", ruby)], &[]);
}

#[test]
fn a_dollar_is_a_letter_and_an_untyped_parameter_is_guessed_from_its_name_and_fields() {
    let dart = "const $tab = 9;\nbool isTab(int c) => c == $tab;\n";
    assert_eq!(users(&[("a.dart", dart)], "$tab"), ["isTab Resolved"]);
    let types = "export class Request { header() {} }
export class Reply { header() {} status = 1 }
export class Log { header() {} }
export class Context { get req(): Request { return new Request() } get status() { return 1 } set status(to) {} }";
    let files =
        [("types.ts", types), ("app.ts", "function serve(c) { c.req.header(); return c.status }")];
    assert_eq!(users(&files, "Request.header"), ["serve Guess"]);
    assert_eq!(users(&files, "Context.status"), ["serve Guess"]);
    assert!(users(&files, "Reply.header").is_empty() && users(&files, "Reply.status").is_empty());
}

#[test]
fn a_test_that_is_described_by_a_name_does_not_hide_it() {
    let test = "import { poll } from '../gauge'\nit('poll', () => { poll() })";
    let files = [("gauge.ts", "export const poll = () => 1"), ("test/gauge.test.ts", test)];
    assert_eq!(users(&files, "poll"), ["poll Resolved"]);
}
