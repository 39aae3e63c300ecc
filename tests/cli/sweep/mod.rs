//! The privacy sweep: every command, hook, MCP tool and route is run from an ordinary project, in a
//! home where a private project's work and some secrets carry markers. No marker may come out.

mod hooks;
mod ledger;
mod markers;
mod requests;
mod snapshot;
mod table;
mod world;

use std::collections::BTreeSet;
use std::process::Output;

use serde_json::{Value, json};

use self::ledger::{Call, Ledger};
use self::snapshot::Snapshot;
use self::table::{Entry, Outcome, entries, words};
use self::world::World;
use crate::mcp::Client;
use crate::ui::Server;

/// These take no request of their own, and are swept through their protocols.
const SERVERS: [&str; 2] = ["hook", "mcp"];

/// They print for a person or a shell, and have no JSON.
const TEXT_ONLY: [&str; 3] = ["completions", "man", "tour"];

#[test]
fn nothing_private_and_no_secret_reaches_another_project() {
    let parts: [fn(&World, &mut Ledger); 5] = [
        |world, ledger| commands(world, ledger, "agent", true, false),
        |world, ledger| commands(world, ledger, "agent json", true, true),
        |world, ledger| commands(world, ledger, "person", false, false),
        |world, ledger| commands(world, ledger, "person json", false, true),
        |world, ledger| {
            at_rest(world, ledger);
            hooks::sweep(world, ledger);
            tools(world, ledger);
            routes(world, ledger);
        },
    ];
    let threads = parts.map(|part| {
        std::thread::spawn(move || {
            let mut ledger = Ledger::default();
            part(&World::new(), &mut ledger);
            ledger
        })
    });
    let ledgers = threads.map(|thread| thread.join().unwrap());
    ledgers.into_iter().fold(Ledger::default(), Ledger::merge).assert_empty();
}

#[test]
fn every_marker_is_there_to_be_found() {
    let world = World::new();
    let mut seen = String::new();
    for entry in entries(requests::CONTROL) {
        let (outcome, said) = run(&world, "client", &entry.request, true, true);
        assert!(entry.expect.allows(outcome, true), "{}: {said}", entry.request);
        seen += &said;
    }
    seen += &run(&world, "api", "show gauge-access sign-in", true, false).1;
    // A file that cannot be read names no project, so only its owner outside any is told of it.
    seen += &run(&world, "", "check", false, false).1;
    let planted = markers::PRIVATE.iter().chain(markers::TYPED);
    let unseen: Vec<_> = planted.filter(|marker| !seen.contains(**marker)).collect();
    assert!(unseen.is_empty(), "the private project is not shown {unseen:?}");

    for target in [
        "session:{own-session}",
        "commit:{own-commit}",
        "sources/manual.md",
        "notes/the-gauge-modem*",
    ] {
        let said = run(&world, "api", &format!("show {target}"), true, false).1;
        assert!(said.contains("[redacted]"), "{target} took in no secret: {said}");
    }
}

#[test]
fn the_sweep_lists_every_command_tool_and_route() {
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
    let commands: Vec<&str> = contract("command ").filter(is_name).collect();
    let named = |entry: Entry| {
        let request = entry.request + " ";
        let fitting = commands.iter().filter(|name| request.starts_with(&format!("{name} ")));
        *fitting.max_by_key(|name| name.len()).expect(&request)
    };
    let swept: BTreeSet<&str> =
        entries(requests::COMMANDS).into_iter().map(named).chain(SERVERS).collect();
    let mut missing: Vec<&str> =
        commands.iter().copied().filter(|name| !swept.contains(name)).collect();

    let (tools, routes) = (entries(requests::TOOLS), entries(requests::ROUTES));
    let lacks =
        |table: &[Entry], name: &str| !table.iter().any(|entry| words(&entry.request)[0] == name);
    let served = contract("route POST /api/").filter(|route| !route.contains(' '));
    missing.extend(served.filter(|route| lacks(&routes, route)));
    let asked = |question: &str| tools.iter().any(|entry| entry.request.contains(question));
    missing.extend(contract("tool graph .ask = ").filter(|question| !asked(question)));

    let home = crate::home::Home::new();
    let mut client = Client::of(&mut home.rutter(&["mcp"]));
    let offered = client.ask("tools/list", json!({}))["result"]["tools"].take();
    client.hang_up();
    let offered = offered.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    missing.extend(offered.filter(|tool| lacks(&tools, tool)));
    assert!(missing.is_empty(), "add requests for {missing:?} to tests/cli/sweep/requests.rs");
}

/// The rest of each line of the contract that starts with `start`.
fn contract<'a>(start: &str) -> std::vec::IntoIter<&'a str> {
    let lines = include_str!("../../contract.txt").lines();
    let found: Vec<_> = lines.filter_map(|line| line.strip_prefix(start)).collect();
    assert!(!found.is_empty(), "the contract has no `{start}`");
    found.into_iter()
}

fn ended(output: &Output) -> (Outcome, String) {
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    let outcome = match output.status.code() {
        _ if said.contains(r#""code":"internal""#) => Outcome::Void,
        Some(0) => Outcome::Done,
        Some(1) => Outcome::Objection,
        Some(3) => Outcome::Failure,
        _ => Outcome::Void,
    };
    (outcome, said)
}

fn run(world: &World, folder: &str, request: &str, agent: bool, json: bool) -> (Outcome, String) {
    let mut command = world.rutter(folder);
    command.args(json.then_some("--json")).envs(agent.then_some(("RUTTER_AGENT", "1")));
    ended(&command.args(words(request).iter().map(|word| world.fill(word))).output().unwrap())
}

/// What planting the markers has itself left in the vault and at the remote.
fn at_rest(world: &World, ledger: &mut Ledger) {
    ledger.judge_vault(world, &Snapshot::default(), "setting up", "person");
    ledger.judge_remote(world, "setting up", "person");
}

fn commands(world: &World, ledger: &mut Ledger, form: &str, agent: bool, json: bool) {
    for entry in entries(requests::COMMANDS) {
        let name = words(&entry.request)[0];
        if json && TEXT_ONLY.contains(&name) {
            continue;
        }
        if entry.after.is_none() {
            world.start.restore();
        }
        let request = match entry.request.contains("{last}") {
            true => entry.request.replace("{last}", &receipt_of_move(world)),
            false => entry.request.clone(),
        };
        let (outcome, said) = run(world, "api", &request, agent, json);
        ledger.judge(world, &Call { entry: &entry, form, agent }, outcome, &said);
        if name == "sync" {
            ledger.judge_remote(world, &entry.label(), form);
        }
    }
}

/// The newest receipt that names the moved note.
fn receipt_of_move(world: &World) -> String {
    let written = world.start.written(&world.home.path("vault"), &[".git"]).into_iter();
    let receipts = written.filter(|file| {
        file.iter().any(|part| part == "receipts")
            && std::fs::read_to_string(file).unwrap().contains("notes/backoff.md")
    });
    let newest = receipts.max_by_key(|file| file.metadata().unwrap().modified().unwrap());
    newest.map_or("none".into(), |file| file.file_stem().unwrap().to_string_lossy().into())
}

/// A request of a table for a server: a name, and JSON.
fn parsed(request: &str) -> (&str, Value) {
    let (name, fields) = request.split_once(' ').unwrap();
    (name, serde_json::from_str(fields).expect(request))
}

fn tools(world: &World, ledger: &mut Ledger) {
    let mut client = Client::of(world.rutter("api").arg("mcp"));
    for entry in entries(requests::TOOLS) {
        world.start.restore();
        let request = world.fill(&entry.request);
        let (tool, arguments) = parsed(&request);
        let (said, failed) = client.call(tool, arguments);
        let misused = ["no field", "is required", "takes other fields", "must be one of"];
        let outcome = match failed {
            false => Outcome::Done,
            true if misused.iter().any(|sign| said.contains(sign)) => Outcome::Void,
            true => Outcome::Failure,
        };
        ledger.judge(world, &Call { entry: &entry, form: "mcp", agent: true }, outcome, &said);
    }
    for (method, field) in [
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
        ("prompts/list", "prompts"),
    ] {
        let offered = client.ask(method, json!({}))["result"][field].take();
        assert!(offered.as_array().is_none_or(Vec::is_empty), "{method} is not swept: {offered}");
    }
    client.hang_up();
}

fn routes(world: &World, ledger: &mut Ledger) {
    for (form, agent) in [("agent http", true), ("person http", false)] {
        world.start.restore();
        let mut command = world.rutter("api");
        command.envs(agent.then_some(("RUTTER_AGENT", "1")));
        let server = Server::start(command);
        let page = server.send("GET /", &[&server.credentials()[0]], "");
        assert!(page.0 == 200 && markers::found_in(&page.1).is_empty(), "{}", page.1);
        let own = server.call("inbox", json!({"id": world.fill("{own-proposal}")})).1;
        let [seen, file] = ["/items/0/hash", "/items/0/files/0/path"]
            .map(|at| own.pointer(at).and_then(Value::as_str).expect(at));
        for entry in entries(requests::ROUTES) {
            world.start.restore();
            let request =
                world.fill(&entry.request).replace("{seen}", seen).replace("{file}", file);
            let (route, fields) = parsed(&request);
            let (status, said) = server.call(route, fields);
            let outcome = match (status, said["error"]["code"].as_str()) {
                (200, _) => Outcome::Done,
                (400, _) | (_, Some("internal" | "no-route")) => Outcome::Void,
                _ => Outcome::Failure,
            };
            ledger.judge(world, &Call { entry: &entry, form, agent }, outcome, &said.to_string());
        }
    }
}
