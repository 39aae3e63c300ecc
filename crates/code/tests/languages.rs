//! Small programs in each language. A line that ends in `=> Name` must be tied to exactly that
//! definition, `=> ?Name` by a guess, and `=> -` to none. Uses that are no calls count only in a marker
//! with a `+`: `=> +Name`, or `=> +` for none.

#[path = "languages/embedded.rs"]
mod embedded;
#[path = "languages/more.rs"]
mod more;
#[path = "languages/routes.rs"]
mod routes;
#[path = "languages/uses.rs"]
mod uses;

use rutter_code::{Basis, Call, Entry, Facts, Graph, Id, Index, Language, Skip};

fn index(files: &[(&str, &str)]) -> Index {
    Index::of(
        "repo",
        files.iter().map(|&(path, text)| Entry::of(path.into(), None, text)).collect(),
    )
}

fn all(index: &Index) -> Vec<Id> {
    index.files().flat_map(|file| index.definitions(file)).collect()
}

fn named(index: &Index, name: &str) -> Id {
    all(index).into_iter().find(|&id| index.name(id) == name).expect(name)
}

/// Every use, which must be the same whether it is sought from its user or from its definition.
fn calls(index: &Index) -> Vec<Call> {
    let mut graph = Graph::new(index);
    let made: Vec<Call> = all(index).into_iter().flat_map(|id| graph.made_by(id)).collect();
    for call in &made {
        let found = Graph::new(index).uses(call.to).calls;
        let is_it = |other: &Call| (other.from, other.line) == (call.from, call.line);
        let (user, used) = (index.path(call.from.file), index.name(call.to));
        assert!(found.iter().any(is_it), "{user}:{} is not among the uses of {used}", call.line);
    }
    made
}

fn check(files: &[(&str, &str)], tests: &[&str]) {
    let (index, mut wrong, mut markers) = (index(files), Vec::new(), 0);
    let calls = calls(&index);
    for (path, text) in files {
        for (line, number) in text.lines().zip(1..) {
            let Some((code, expected)) = line.rsplit_once("=>") else { continue };
            if !["// ", "# ", "-- "].iter().any(|comment| code.ends_with(comment)) {
                let is_arrow_function =
                    code.ends_with(") ") && !code.contains("//") && !code.contains('#');
                assert!(is_arrow_function, "{path}:{number}: write a marker as `// => Name`");
                continue;
            }
            markers += 1;
            let is_here = |call: &&Call| index.path(call.from.file) == *path && call.line == number;
            let calls =
                calls.iter().filter(is_here).filter(|call| !call.is_use || expected.contains('+'));
            let mut found: Vec<String> = calls
                .map(|call| {
                    let mark = match call.basis {
                        Basis::Guess => "?",
                        Basis::Reference => "&",
                        _ => "",
                    };
                    let place = if expected.contains('#') {
                        format!("{}#", index.path(call.to.file))
                    } else {
                        String::new()
                    };
                    let sign = if call.is_use { "+" } else { "" };
                    format!("{sign}{mark}{place}{}", index.name(call.to))
                })
                .collect();
            found.sort();
            if found.join(" ") != expected.trim().trim_end_matches('+').trim_matches('-') {
                wrong.push(format!("{path}:{number}: {} gave {found:?}", line.trim()));
            }
        }
    }
    assert!(markers > 0, "no line has a marker");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    let found = all(&index).into_iter().filter(|&id| index.get(id).is_test);
    let found: Vec<_> = found.map(|id| index.name(id)).collect();
    assert_eq!(found, tests);
}

#[test]
fn rust() {
    let store = "
pub struct Store { pub items: Vec<Item>, len: usize }
pub struct Item;
pub trait Sink { fn put(&self); fn twice(&self) {
    self.put(); // => Sink.put
} }
impl Store {
    pub fn open() -> Result<Self, Error> { todo!() }
    pub fn len(&self) -> usize { self.len }
}
impl Item { pub fn len(&self) -> usize { 0 } pub fn polish(&self) {} }
impl Sink for Store { fn put(&self) {} }
pub fn helper() {}
";
    let lib = "
mod store;
pub use store::{self as shelf, Store};
fn helper() {}
pub fn run<S: store::Sink>(sink: S, bytes: &[u8]) {
    let store = Store::open()?; // => Store.open
    store.len(); // => Store.len
    store.items.len(); // => -
    bytes.len(); // => -
    store.items.iter().map(|item| item.len()); // => Item.len
    if let Some(item) = store.items.first() { item.len(); } // => Item.len
    assert_eq!(store.len(), 1); // => Store.len
    store.twice(); // => Sink.twice
    store.put(); // => Store.put
    sink.put(); // => Sink.put
    helper(); // => src/lib.rs#helper
    crate::shelf::helper(); // => src/store.rs#helper
    outside().polish(); // => ?Item.polish
    spawn(helper); // => &helper
    let helper = || 1;
    helper(); // => -
}
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn runs() {
        run(1, 2); // => run
    }
}
";
    let user = "use my_store::Store;\nfn main() {\n Store::open(); // => Store.open\n}";
    check(
        &[
            ("Cargo.toml", "[package]\nname = \"my-store\"\n"),
            ("examples/use.rs", user),
            ("src/lib.rs", lib),
            ("src/store.rs", store),
        ],
        &["tests.runs"],
    );
}

#[test]
fn python() {
    let store = "
class Base:
    def close(self): ...
class Item:
    def get(self): ...
class Store(Base):
    def __init__(self, first: 'Item | None'):
        self.first = first
        self.items: list[Item] = []
    @property
    def last(self) -> Item: ...
    def get(self):
        super().close() # => Base.close
        self.first.get() # => Item.get
        [item.get() for item in self.items] # => Item.get
def load():
    return Store(None) # => Store Store.__init__
";
    let main = "
import json
import app.store as shelf
from . import store
from .store import load as fetch
def run(options: dict, anything):
    made = fetch() # => load
    made.get() # => Store.get
    made.last.get() # => Item.get Store.last
    shelf.load().close() # => Base.close load
    store.load() # => load
    json.load() # => -
    options.get('a') # => -
    anything.get('a') # => -
";
    let test = "from app import run\ndef test_run():\n    run() # => run\n";
    check(
        &[
            ("app/__init__.py", "from .main import *"),
            ("app/json.py", "def load(): ..."),
            ("app/main.py", main),
            ("app/store.py", store),
            ("tests/test_app.py", test),
        ],
        &["test_run"],
    );
}

#[test]
fn typescript() {
    let store = "
export interface Sink { put(item: Item): void }
export class Item { size() { return 1 } }
export class Store implements Sink {
  constructor(private readonly items: Item[]) {}
  put(item: Item) {
    this.items.map((one) => one.size()) // => Item.size
  }
  size = () => 2
}
export default async function open(): Promise<Store> { return new Store([]) }
export const tools = { trim(text: string) {} }
";
    let main = "
import open, { tools, type Sink } from './lib/store.js'
import * as all from './lib'
export const run = async (sink: Sink | undefined, text: string) => {
  const store = await open() // => open
  store.size() // => Store.size
  sink?.put(1) // => Sink.put
  tools.trim(text) // => tools.trim
  text.trim() // => -
  new all.Store([]) // => Store Store.constructor
}
";
    let view = "import { run } from './main'\nconst Row = () => <p/>\nit('draws a row', () => {\n run() // => run\n return <Row/> // => Row\n})";
    check(
        &[
            ("lib/index.ts", "export * from './store'"),
            ("lib/store.ts", store),
            ("main.ts", main),
            ("view.test.tsx", view),
        ],
        &["draws a row"],
    );
}

#[test]
fn javascript() {
    let store = "class Store { put() {} }\nfunction open() { return new Store() }\nexports.shut = function () {}\nmodule.exports = { open }";
    let main = "const { open } = require('./store')\nconst shelf = require('./store')\nfunction run(shut) {\n open().put() // => Store.put open\n shelf.shut() // => shut\n shut() // => -\n}";
    check(&[("main.js", main), ("store.js", store)], &[]);
}

#[test]
fn go() {
    let store = "package store\ntype Base struct{}\nfunc (b Base) Close() {}\ntype Store struct { Base }\nfunc Open() (*Store, error) { return nil, nil }\nfunc (s *Store) Put() {\n s.Close() // => Base.Close\n tidy() // => tidy\n}";
    let main = "package main\nimport (\n\"os\"\n\"example.com/m/store\"\n)\nfunc TestRun() {\n s, err := store.Open() // => Open\n s.Put() // => Store.Put\n os.Open() // => -\n}";
    check(
        &[
            ("go.mod", "module example.com/m"),
            ("main_test.go", main),
            ("store/store.go", store),
            ("store/tidy.go", "package store\nfunc tidy() {}"),
        ],
        &["TestRun"],
    );
}

#[test]
fn java() {
    let store = "package app.db;\npublic class Store extends Base {\n public Store(int size) {}\n void put() {\n put(1); // => Store.put~2\n close(); // => Base.close\n }\n void put(int item) {}\n}";
    let main = "package app;\nimport app.db.Store;\nclass Main {\n Store kept;\n @Test\n void runs(java.util.Map map) {\n var store = new Store(1); // => Store Store.Store\n store.put(); // => Store.put\n kept.put(2); // => Store.put~2\n map.put(1); // => -\n }\n}";
    check(
        &[
            ("src/app/Main.java", main),
            ("src/app/db/Base.java", "class Base { void close() {} }"),
            ("src/app/db/Store.java", store),
        ],
        &["Main.runs"],
    );
}

#[test]
fn c() {
    let main = "static void tidy(void) {}\nint main(void) {\n store_open(); // => store_open\n tidy(); // => main.c#tidy\n atexit(tidy); // => &tidy\n}";
    check(
        &[
            ("main.c", main),
            ("store.c", "static void tidy(void) {}\nchar *store_open(void) { return 0; }"),
            ("store.h", "char *store_open(void);"),
        ],
        &[],
    );
}

#[test]
fn cpp() {
    let header = "namespace db {\nclass Item { public: int size() { return 1; } };\nclass Store { public: void put(); void tidy(); Item *first; };\nStore *open() { return 0; }\n}";
    let body = "void Store::tidy() {}\nvoid Store::put() {\n tidy(); // => Store.tidy\n first->size(); // => db.Item.size\n}\nTEST(Store, Opens) {\n auto store = db::open(); // => db.open\n store->put(); // => Store.put\n std::vector<int> all;\n all.size(); // => -\n}";
    check(&[("store.cpp", body), ("store.h", header)], &["Opens"]);
}

#[test]
fn c_sharp() {
    let store = "namespace Db { class Store {\n public static Task<Store> Open() { return null; }\n public void Put() {\n this.Tidy(); // => Store.Tidy\n Tidy(); // => Store.Tidy\n }\n void Tidy() {}\n} }";
    let main = "class Main {\n [Fact]\n async void Runs() {\n var store = await Store.Open(); // => Store.Open\n store.Put(); // => Store.Put\n new Store(); // => Store\n }\n}";
    check(&[("Main.cs", main), ("Store.cs", store)], &["Main.Runs"]);
}

#[test]
fn ruby() {
    let store = "module Db\n class Store < Base\n  def initialize; end\n  def put(item)\n   tidy # => Base.tidy\n   item # => -\n  end\n end\nend\nclass Base\n def tidy; end\nend";
    let spec = "it 'puts' do\n store = Db::Store.new # => Db.Store Db.Store.initialize\n store.put(1) # => Db.Store.put\nend";
    check(&[("store.rb", store), ("store_spec.rb", spec)], &["puts"]);
}

#[test]
fn php() {
    let store = "<?php\nclass Item { function size() {} }\nclass Store {\n function __construct(private Item $first) {}\n static function open(): self {}\n function put() {\n $this->first->size(); // => Item.size\n tidy(); // => tidy\n }\n}\nfunction tidy() {}";
    let test = "<?php\nclass StoreTest {\n function testPut() {\n $store = Store::open(); // => Store.open\n $store->put(); // => Store.put\n new Store(); // => Store Store.__construct\n }\n}";
    check(&[("Store.php", store), ("StoreTest.php", test)], &["StoreTest.testPut"]);
}

#[test]
fn bash() {
    check(
        &[
            ("lib.sh", "clean-up() { :; }"),
            (
                "run.sh",
                "main() {\n clean-up # => clean-up\n trap clean-up EXIT # => &clean-up\n ls # => -\n}",
            ),
        ],
        &[],
    );
}

#[test]
fn a_call_of_an_interface_reaches_what_implements_it() {
    let index = index(&[(
        "a.ts",
        "interface Sink { put(): void }\nclass Disk implements Sink { put() {} }\nfunction run(sink: Sink) { sink.put() }\nfunction main() { run() }",
    )]);
    let (named, mut graph) = (|name| named(&index, name), Graph::new(&index));
    let (reached, _) = graph.dependants(&[named("Disk.put")], None, |_| false);
    let reached: Vec<_> = reached.iter().map(|one| (one.definition, one.basis)).collect();
    assert_eq!(reached, [(named("run"), Basis::Dispatch), (named("main"), Basis::Dispatch)]);
    assert_eq!(graph.call_path(&[named("main")], &[named("Disk.put")], 9).unwrap().len(), 2);
}

#[test]
fn bad_input_is_parsed_as_far_as_it_goes_or_skipped() {
    let broken = index(&[(
        "a.py",
        "def good():\n    pass\n\ndef bad(:\n    ???\n\ndef user():\n    good()\n",
    )]);
    assert!(
        calls(&broken).iter().any(|call| broken.name(call.to) == "good")
            && !broken.broken(0).is_empty()
    );
    assert_eq!(Facts::of("a.js", &"f(1);".repeat(100_000)), Err(Skip::Minified));
    assert_eq!(Facts::of("a.js", &"f(1);\n".repeat(400_000)), Err(Skip::TooLarge));
    let nested = format!("function f() {{}}\n{}1{}", "f(\n".repeat(3_000), ")\n".repeat(3_000));
    let chained = format!("function f() {{}}\nf(){}", "\n.g()".repeat(3_000));
    let circular = "import {a} from './c'\nexport * from './c'\nclass A extends A {}\nconst x = y, y = x\na(); new A().b(); x.z()";
    let index = index(&[("a.js", &nested), ("b.js", &chained), ("c.js", circular)]);
    let mut graph = Graph::new(&index);
    assert!(all(&index).into_iter().map(|id| graph.uses(id).calls.len()).sum::<usize>() > 3_000);
    assert!(Language::of("notes.md").is_none());
}
