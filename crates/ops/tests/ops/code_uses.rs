//! Uses beyond plain calls, routes and test runners; and the index's freshness and damage.

use serde_json::{Value, json};

use crate::device::{Device, strings};

fn repository(files: &[(&str, &str)]) -> Device {
    let mut device = Device::with_home_vault();
    device.repo("tides", None);
    files.iter().for_each(|(path, text)| device.write(&format!("tides/{path}"), text));
    device.git("tides", &["add", "."]);
    device.git("tides", &["commit", "-m", "Begin"]);
    device.environment.folder = device.path("tides");
    device
}

fn callers(device: &Device, symbol: &str) -> Value {
    device.run("code callers", json!({"symbol": symbol}))
}

const GO: [(&str, &str); 5] = [
    ("go.mod", "module example.com/tides"),
    (
        "store/store.go",
        "package store\n\nconst Limit = 3\n\ntype Store interface {\n\tSave(key string) error\n}\n",
    ),
    (
        "store/disk.go",
        "package store\n\ntype Disk struct{}\n\nfunc (d *Disk) Save(key string) error { return nil }\n",
    ),
    (
        "web/web.go",
        "package web\n\nimport \"example.com/tides/store\"\n\nfunc keep(s store.Store) {\n\ts.Save(store.Limit)\n}\n\n\
         func Serve() {\n\tr.Group(\"/v1\").POST(\"/keep\", keep)\n\tr.GET(\"/other\", other)\n}\n",
    ),
    ("web/web_test.go", "package web\n\nfunc TestKeep() { keep(nil) }\n\nfunc TestElse() {}\n"),
];

#[test]
fn a_constant_and_a_method_behind_an_interface_have_users_routes_and_tests() {
    let device = repository(&GO);
    assert_eq!(strings(&callers(&device, "store.Limit")["callers"], "symbol"), ["keep"]);
    assert_eq!(strings(&callers(&device, "(*Disk).Save")["indirect"], "basis"), ["dispatch"]);
    let implementations = device.run("code implementations", json!({"symbol": "store.Store"}));
    assert_eq!(strings(&implementations["implementations"], "symbol"), ["Disk"]);
    let explored = device.run("code explore", json!({"question": "Which types implement Store?"}));
    assert_eq!(explored["implementations"], implementations["implementations"]);

    assert_eq!(
        strings(&device.run("code routes", json!({}))["routes"], "route"),
        ["POST /v1/keep", "GET /other"]
    );
    let impact = device.run("code impact", json!({"targets": "Disk"}));
    assert_eq!(strings(&impact["routes"], "route"), ["POST /v1/keep"]);

    device
        .write("tides/web/http_test.go", "package web\n\nfunc TestPost() { post(\"/v1/keep\") }\n");
    let impact = device.run("code impact", json!({"targets": "Disk"}));
    assert!(strings(&impact["unexplained"], "name").contains(&"/keep".into()), "{impact}");

    device.git("tides", &["add", "."]);
    device.git("tides", &["commit", "-m", "Post"]);
    device.replace("tides/store/store.go", "= 3", "= 4");
    let affected = device.attempt("code affected", json!({"commands": true})).unwrap();
    assert_eq!(affected.text, "go test ./web -run '^(TestKeep)$'\n");
}

#[test]
fn a_name_that_stands_anywhere_in_source_is_never_said_to_be_unused() {
    let code = "def nightly():\n    pass\n\nclass Other:\n    def nightly(self): ...\n\n# nightly is run by the workflow.\nOther().nightly()\n";
    let device = repository(&[("jobs.py", code), ("README.md", "Run nightly.")]);
    let answer = || device.attempt("code callers", json!({"symbol": "jobs.py:1"})).unwrap();
    assert!(answer().text.contains("No caller in this repository"), "{}", answer().text);

    device.write("tides/.github/cron.yml", "run: python -c 'from jobs import *; nightly()'\n");
    device.write("tides/test_jobs.py", "def test_it():\n    getattr(jobs, 'nightly')()\n");
    device.write("tides/start.unheard", "nightly, invented\n");
    assert_eq!(
        strings(&answer().json["unexplained"], "path"),
        [".github/cron.yml", "start.unheard", "test_jobs.py"]
    );
    assert!(answer().text.contains("No caller is known") && answer().json["degraded"].is_string());
    let impact = device.run("code impact", json!({"targets": "jobs.py:1"}));
    assert!(strings(&impact["unexplained"], "path").contains(&"test_jobs.py".into()));
    let hint = device.attempt("code callers", json!({"symbol": "invented"})).unwrap_err().hint;
    assert!(hint.unwrap().contains("start.unheard:1"));

    // With a known caller, a language that is not parsed is still named.
    device.write("tides/tool.nim", "nightly()\n");
    assert!(callers(&device, "Other.nightly")["degraded"].as_str().unwrap().contains("tool.nim"));
}

#[test]
fn each_package_gets_its_own_runner() {
    let test = "import { f } from './f'\nit('works', () => f())\n";
    let device = repository(&[
        ("my app/package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("my app/f.ts", "export function f() { return 1 }\n"),
        ("my app/f $(x).test.ts", test),
        ("core/Cargo.toml", "[package]\nname = \"core\"\n"),
        ("core/src/lib.rs", "fn f() -> u8 { 1 }\n#[test]\nfn works() { f(); }\n"),
        ("f.py", "def f():\n    return 1\n"),
        ("tests/test_f.py", "from f import f\ndef test_f():\n    f()\n"),
    ]);
    for file in ["my app/f.ts", "core/src/lib.rs", "f.py"] {
        device.replace(&format!("tides/{file}"), "1", "2");
    }
    assert_eq!(
        device.run("code affected", json!({}))["commands"],
        json!([
            "pytest tests/test_f.py",
            "(cd ./core && cargo test -- works)",
            "(cd './my app' && npx vitest run 'f $(x).test.ts')"
        ])
    );
}

#[test]
fn after_any_edits_the_answers_are_those_of_a_new_index() {
    let device = repository(&[("lib.py", "def f(): ...\n")]);
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..12 {
        // Now and then so many change that the two packs are made one.
        for _ in 0..if round % 5 == 4 { 160 } else { 3 } {
            let file = format!(
                "tides/p{}/m{}.py",
                random.u8(..4),
                random.u8(..if round % 5 == 4 { 90 } else { 2 })
            );
            match random.u8(..4) {
                0 => _ = std::fs::remove_file(device.path(&file)),
                lines => device
                    .write(&file, format!("from lib import f\n{}f()\n", "\n".repeat(lines.into()))),
            }
        }
        device.write("tides/.gitignore", format!("p{}\n", round / 3));
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..60)));
        let (kept, cache) = (callers(&device, "f"), device.files(".cache/rutter/code"));
        std::fs::remove_dir_all(device.path(".cache/rutter/code")).unwrap();
        assert_eq!(kept, callers(&device, "f"), "round {round}");
        cache.iter().for_each(|(file, bytes)| device.write(file, bytes));
    }
}

#[test]
fn a_damaged_byte_of_the_index_changes_no_answer() {
    let device = repository(&GO);
    std::thread::sleep(std::time::Duration::from_millis(50));
    let sound = callers(&device, "Disk.Save");
    for (file, bytes) in device.files(".cache/rutter/code") {
        for at in (0..bytes.len()).step_by(61) {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x41;
            device.write(&file, damaged);
            assert_eq!(callers(&device, "Disk.Save"), sound, "byte {at}");
        }
    }
}
