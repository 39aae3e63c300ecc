//! The librarian and `rethink`.

use serde_json::{Value, json};

use crate::archive::{agent, user};
use crate::device::{Device, strings};

/// For each project, ten sessions: the commit, and the agent's last words.
const HISTORY: [(&str, [(&str, &str); 10]); 3] = [
    (
        "tides",
        [
            ("Parse gauge readings", "Parsing works. Next step: store the readings in SQLite."),
            ("Store readings in SQLite", "Stored. We still need to retry silent gauges."),
            ("Cache predictions in memory", "Predictions are cached now."),
            (
                "Revert \"Cache predictions in memory\"",
                "The root cause was that cached predictions outlived a change of datum.",
            ),
            (
                "Retry silent gauges three times",
                "Retries are in. Next step: send flood alerts by SMS.",
            ),
            ("", "I only read the code."),
            ("Round heights to centimetres", "Heights are rounded."),
            ("Send flood alerts by SMS", "Alerts go out. Next step: deduplicate repeated alerts."),
            ("Log gateway latency", "Latency is logged."),
            (
                "Handle leap seconds",
                "Leap seconds now pass the almanac comparison for all stations. TODO: publish the station list.",
            ),
        ],
    ),
    (
        "buoys",
        [
            ("Read buoy positions", "Done. Next step: draw buoys on the chart."),
            ("Add a drift alarm", "The alarm sounds."),
            ("Draw buoys on the chart", "They are drawn."),
            (
                "Poll every minute",
                "It turned out that the modem drops requests sent within ten seconds.",
            ),
            ("Add battery levels", "Levels are shown. Next step: warn on low battery voltage."),
            ("Warn on low battery voltage", "Warnings work."),
            ("Export positions as CSV", "Exported."),
            ("Fix the chart's scale", "Fixed."),
            ("Name buoys after their station", "Renamed. Next step: import the winter moorings."),
            ("Update the modem driver", "Updated."),
        ],
    ),
    (
        "locks",
        [
            ("Model lock gates", "Modelled."),
            ("Book a passage", "Booking works. Next step: cancel a booked passage."),
            ("Cancel a booked passage", "Cancelling works."),
            ("Show the queue of boats", "Shown."),
            ("Charge by boat length", "Fees are charged."),
            ("Print receipts", "Printed."),
            ("Translate the booking form", "Translated."),
            ("Close for maintenance", "Closures work."),
            ("Email booking confirmations", "Emails are sent."),
            ("Release version one", "Released."),
        ],
    ),
];

fn page_of(device: &Device, project: &str) -> String {
    device.files("vault/projects").into_keys().find(|file| file.contains(project)).unwrap()
}

fn session(device: &Device, project: &str, number: usize, (commit, words): (&str, &str)) {
    let id = format!("{project}-{number}");
    device.hook("SessionStart", &id, project);
    if !commit.is_empty() {
        device.commit(project, commit);
    }
    device.transcribe(&id, project, &[user("Carry on."), agent(words)]);
    device.hook("SessionEnd", &id, project);
}

fn proposed(device: &Device) -> Vec<String> {
    strings(&device.run("consolidate", json!({}))["proposed"], "title")
}

#[test]
fn thirty_sessions_become_three_true_pages_and_a_second_run_proposes_nothing() {
    let device = Device::with_home_vault();
    for (project, sessions) in HISTORY {
        device.repo(project, Some(&format!("git@example.com:harbour/{project}.git")));
        sessions
            .into_iter()
            .enumerate()
            .for_each(|(number, one)| session(&device, project, number, one));
    }
    device.run("capture", json!({}));
    let tides = page_of(&device, "tides");
    device.replace(&tides, "\n## Lessons", "\n- Round the heights to centimetres\n- Ask the harbour master about *datums*\n\n## Lessons");
    let own = device.read(&tides);
    assert!(
        device
            .hook("SessionStart", "later", "tides")
            .contains("10 sessions not yet on this project's page")
    );
    assert_eq!((proposed(&device).len(), proposed(&device).len()), (3, 0));
    device.run("accept", json!({"all": true}));
    assert!(proposed(&device).is_empty());

    let region = |project: &str, name: &str| -> Vec<String> {
        let text = device.read(&page_of(&device, project));
        rutter_core::region::content(&text, name)
            .lines()
            .map(|line| line.split(" (2").next().unwrap().replacen("- ", "", 1))
            .collect()
    };
    assert_eq!(
        region("tides", "status")[1..4],
        [
            "The last session ended: Leap seconds now pass the almanac comparison for all stations.",
            "Done: Handle leap seconds",
            "Done: Log gateway latency"
        ]
    );
    assert_eq!(
        region("tides", "steps"),
        [
            "Deduplicate repeated alerts.",
            "Publish the station list.",
            "Seems done, by `Round heights to centimetres`: Round the heights to centimetres"
        ]
    );
    assert_eq!(
        region("tides", "lessons"),
        [
            "Tried and reverted: Cache predictions in memory",
            "The root cause was that cached predictions outlived a change of datum."
        ]
    );
    assert_eq!(
        [region("buoys", "steps"), region("locks", "steps")],
        [vec!["Import the winter moorings."], vec![]]
    );
    assert_eq!(
        region("buoys", "lessons"),
        ["It turned out that the modem drops requests sent within ten seconds."]
    );
    let page = device.read(&tides);
    let mut lines = page.lines();
    assert!(own.lines().all(|line| lines.any(|kept| kept == line)), "{page}");

    session(&device, "tides", 10, ("Deduplicate repeated flood alerts", "Done."));
    assert_eq!(proposed(&device), ["Bring tides up to date with 1 session"]);
    device.run("accept", json!({"all": true}));
    assert_eq!(
        (&region("tides", "steps")[0], region("tides", "lessons").len()),
        (&"Publish the station list.".into(), 2)
    );

    session(&device, "locks", 10, ("Plan version two", "Planned."));
    let order = device.run("consolidate", json!({"orders": true}))["orders"][0].clone();
    let submit = |span: &str| {
        device.run("work submit", json!({"id": order, "result": {"status": [{"text": "Version one is out.", "spans": [span]}]}}))
    };
    assert_eq!(submit("s99")["faults"][0]["code"], "citation-invented");
    device.run("accept", json!({"id": submit("s10")["id"]}));
    assert_eq!(
        (region("locks", "status"), proposed(&device).len()),
        (vec!["Version one is out.".into()], 0)
    );
}

#[test]
fn duplicates_contradictions_clusters_and_unused_notes_are_proposed_and_nothing_is_deleted() {
    let device = Device::with_home_vault();
    let twin = "Gauges report every ten minutes over the harbour radio link, and the gateway forwards each reading to the archive server.";
    let note = |name: &str, fields: &str, body: &str| {
        device.write(&format!("vault/notes/{name}.md"), format!("---\n{fields}\n---\n{body}\n"))
    };
    note("reports", "tags: [radio]", twin);
    note("reports-again", "tags: [link]", &format!("{twin}\n\nSpring tides."));
    note(
        "retries",
        "x: 1",
        "A silent pier sensor is polled again 3 times before the duty officer is paged.",
    );
    note(
        "retries-new",
        "x: 1",
        "A silent pier sensor is polled again 5 times before the duty officer is paged.",
    );
    note("squash", "type: directive\ncreated: 2020-01-01", "Always squash commits.");
    note("no-squash", "type: directive\ncreated: 2021-01-01", "Never squash commits.");
    note("relic", "created: 2001-01-01", "The telex is in the attic.");
    note("linked", "created: 2001-01-01", "Still wanted.");
    for word in ["paint", "chain", "lamp", "anchor", "bell"] {
        note(word, "tags: [buoy]", &format!("{word} [[linked]]"));
    }
    let count = device.contents().keys().filter(|file| file.ends_with(".md")).count();
    assert_eq!(
        proposed(&device),
        [
            "Merge notes/reports.md into notes/reports-again.md",
            "Supersede notes/squash.md by notes/no-squash.md, which contradicts it",
            "Make a map of the 5 notes on buoy",
            "Archive notes/relic.md, which is old and unused",
        ]
    );
    device.run("reject", json!({"id": device.inbox()[2]["id"]}));
    assert!(proposed(&device).is_empty());
    assert_eq!(device.run("accept", json!({"all": true}))["refused"], json!([]));
    assert!(proposed(&device).is_empty() && device.find("telex").is_empty());
    assert_eq!(device.contents().keys().filter(|file| file.ends_with(".md")).count(), count);

    device.run("consolidate", json!({"orders": true}));
    let answer = |kind: &str, result: Value| {
        let orders = device.run("work", json!({}))["orders"].as_array().unwrap().clone();
        let id = &orders.iter().find(|order| order["kind"] == kind).unwrap()["id"];
        strings(&device.run("work submit", json!({"id": id, "result": result}))["faults"], "code")
    };
    assert_eq!(
        answer("compare", json!({"verdict": "contradicts", "holds": "s1", "quotes": ["5 times"]})),
        ["quotation-false"]
    );
    assert!(
        answer(
            "compare",
            json!({"verdict": "contradicts", "holds": "s1", "quotes": ["5 times", "3 times"]})
        )
        .is_empty()
    );
    assert!(
        answer(
            "synthesise",
            json!({"claims": [{"text": "A buoy is mostly upkeep.", "spans": ["s1", "s2"]}]})
        )
        .is_empty()
    );
    device.run("accept", json!({"all": true}));
    assert!(
        device.read("vault/notes/retries.md").contains("superseded_by")
            && device
                .read("vault/notes/buoy-map.md")
                .contains("mostly upkeep. ([[anchor]], [[bell]])")
    );
    assert_eq!(device.run("consolidate", json!({"orders": true}))["orders"], json!([]));
}

#[test]
fn the_more_evidence_the_wider_the_change() {
    let device = Device::with_home_vault();
    let observe = |kind: &str, place: &str| {
        device.keep(json!({"kind": kind, "title": place, "text": format!("The release checklist was skipped at {place}.")}))
    };
    let decide = |items: &[&str], outcome: &str| {
        let request = json!({"items": items, "outcome": outcome, "text": "Follow the release checklist.", "target": "AGENTS.md"});
        device
            .attempt("rethink", request)
            .map(|answer| answer.json["decided"]["id"].clone())
            .map_err(|error| error.cause)
    };
    ["noon", "dusk", "dawn", "night"]
        .into_iter()
        .for_each(|place| drop(observe("observation", place)));
    assert_eq!(decide(&["noon"], "methodology"), Err(rutter_ops::Cause::EvidenceShort));
    assert_eq!(
        decide(&["noon", "dusk", "dawn", "night"], "implement"),
        Err(rutter_ops::Cause::EvidenceShort)
    );
    assert_eq!(device.run("rethink", json!({}))["patterns"][0]["reach"], "template");
    observe("tension", "sea");
    let id = decide(&["noon", "dusk", "dawn", "night", "sea"], "implement").unwrap();
    device.run("reject", json!({"id": id}));

    let order = device.run("rethink", json!({"orders": true}))["orders"][0].clone();
    let mut decisions = json!([{"items": ["s1", "s2"], "outcome": "methodology", "text": "Always tick the release checklist."}, {"items": ["s3"], "outcome": "promote"}, {"items": ["s4"], "outcome": "keep"}]);
    let submit = |decisions: &Value| {
        device.run("work submit", json!({"id": order, "result": {"decisions": decisions}}))
    };
    assert_eq!(strings(&submit(&decisions)["faults"], "at"), ["s5"]);
    let hasty = json!([{"items": ["s1"], "outcome": "methodology", "text": "Always wait."}]);
    assert_eq!(strings(&submit(&hasty)["faults"], "code").last().unwrap(), &"evidence-short");
    decisions.as_array_mut().unwrap().push(json!({"items": ["s5"], "outcome": "archive"}));
    device.run("accept", json!({"id": submit(&decisions)["id"]}));
    assert!(
        device.run("brief", json!({}))["text"]
            .as_str()
            .unwrap()
            .contains("Always tick the release checklist.")
    );
    assert!(device.read("vault/ops/tensions/sea.md").contains("status: dissolved"));

    assert_eq!(device.run("rethink", json!({}))["drift"], json!([]));
    device.write(
        "vault/AGENTS.md",
        "- Never tick the release checklist.\n- Keep sources in `sources/`.\n",
    );
    device.replace("vault/rutter.toml", "= \"sources\"", "= \"raw\"");
    let found = device.run("rethink", json!({}));
    assert_eq!(
        (found["items"].as_array().unwrap().len(), strings(&found["drift"], "path")),
        (1, vec!["AGENTS.md".into(), "notes/always-tick-the-release-checklist.md".into()])
    );
}

#[test]
fn next_tells_of_a_sync_conflict_and_not_of_links_that_obsidian_leaves_open() {
    let device = Device::with_home_vault();
    let advice = || strings(&device.run("next", json!({"all": true}))["actions"], "code");
    device.write("vault/notes/tides.md", "See [[Spring tides]].\n");
    assert_eq!(advice(), ["faults"]);
    device.write("vault/.obsidian/app.json", "{}");
    assert!(advice().is_empty());
    device.write("vault/notes/tides.conflict-0123abcd.md", "See [[Neap tides]].\n");
    assert_eq!(advice(), ["faults"]);
}

#[test]
fn a_merge_keeps_words_below_a_heading_and_after_a_footnote() {
    let device = Device::with_home_vault();
    let shared = "Harbour gauges report water level, salinity, temperature, current speed, wave height, wind direction, pressure, battery charge, signal strength, firmware version, mooring tension, tilt, humidity, rainfall, visibility, turbidity, oxygen, acidity, chlorophyll, nitrate and position through the gateway.";
    device.write("vault/notes/a.md", format!("{shared}[^1]\n"));
    device.write(
        "vault/notes/b.md",
        format!("{shared}\n\n## Care\nRinse monthly.[^1] Repaint yearly.[^1]\n"),
    );
    device.run("consolidate", json!({}));
    device.run("accept", json!({"all": true}));
    let kept = device.read("vault/notes/a.md");
    assert!(kept.ends_with("\n\nRinse monthly. Repaint yearly.\n"), "{kept}");
}
