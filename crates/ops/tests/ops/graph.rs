//! The graph of notes: two clusters with one link between them, and a note apart.

use serde_json::{Value, json};

use crate::device::{Device, strings};

fn two_clusters() -> Device {
    Device::with(&[
        (
            "tide-table.md",
            "---\nextends: '[[tide-gauge]]'\n---\n# Tide table\n\nSee [[tide-alarm]] and [[tide-chart]].\n\n`[[bread-oven]]`\n",
        ),
        (
            "tide-gauge.md",
            "# Tide gauge\n\n- [[tide-alarm]] — feeds: each reading\n- [[tide-chart]]\n",
        ),
        ("tide-alarm.md", "# Tide alarm\n\nIt rings above the mark on the tide chart.\n"),
        ("tide-chart.md", "# Tide chart\n\nPinned above the [oven](bread-oven.md).\n"),
        ("bread-oven.md", "# Bread oven\n\nuses:: [[bread-flour]]\n\n![[bread-yeast]]\n"),
        ("bread-flour.md", "# Bread flour\n\nMix with [[bread-yeast]].\n"),
        ("bread-yeast.md", "# Bread yeast\n"),
        ("apart.md", "# =1+1 <b> & \"loaves\"\n\nKneading dough and baking a loaf of bread.\n"),
    ])
}

fn ids(device: &Device, operation: &str, request: Value, list: &str) -> Vec<String> {
    strings(&device.run(operation, request)[list], "id")
}

#[test]
fn links_are_followed_both_ways_with_their_relations() {
    let device = two_clusters();
    let links = device.run("graph backlinks", json!({"note": "tide-alarm"}))["links"].clone();
    assert_eq!(
        (strings(&links, "path"), &links[0]["line"], &links[0]["relation"]),
        (vec!["tide-gauge.md".into(), "tide-table.md".into()], &json!(3), &json!("feeds"))
    );
    assert_eq!(
        strings(&device.run("graph backlinks", json!({"note": "[[bread-oven]]"}))["links"], "path"),
        ["tide-chart.md"]
    );
    assert_eq!(
        ids(
            &device,
            "graph neighbours",
            json!({"note": "tide-table", "relation": "extends"}),
            "steps"
        ),
        ["tide-gauge.md"]
    );
    assert_eq!(
        ids(
            &device,
            "graph neighbours",
            json!({"note": "bread-flour", "depth": 2, "direction": "in"}),
            "steps"
        ),
        ["bread-oven.md", "tide-chart.md"]
    );
    assert_eq!(
        ids(&device, "graph path", json!({"from": "tide-table", "to": "bread-yeast"}), "steps"),
        ["tide-chart.md", "bread-oven.md", "bread-yeast.md"]
    );
    assert_eq!(
        ids(&device, "graph path", json!({"from": "tide-table", "to": "apart"}), "steps"),
        [""; 0]
    );
}

#[test]
fn structure_shows_communities_bridges_and_gaps() {
    let device = two_clusters();
    let found = device.run("graph communities", json!({}));
    let labels = strings(&found["communities"], "label");
    assert!(
        labels.len() == 2 && labels[0].starts_with("tide") && labels[1].starts_with("bread"),
        "{found}"
    );
    // Of nine edges, eight lie inside communities whose degrees sum to 11 and 7.
    assert!(
        (found["modularity"].as_f64().unwrap() - (8.0 / 9.0 - 170.0 / 324.0)).abs() < 1e-9,
        "{found}"
    );
    assert_eq!(found["unlinked"], json!(["apart.md"]));
    assert_eq!(
        ids(&device, "graph bridges", json!({}), "items"),
        ["tide-chart.md", "bread-oven.md"]
    );
    assert_eq!(ids(&device, "graph orphans", json!({}), "items"), ["apart.md", "tide-table.md"]);
    assert_eq!(device.run("graph hubs", json!({"limit": 1}))["items"][0]["score"], 3.0);
    let triangles = device.run("graph triangles", json!({}))["items"].clone();
    assert_eq!(
        (strings(&triangles, "id"), &triangles[0]["other"]["id"]),
        (vec!["tide-alarm.md".into()], &json!("tide-chart.md"))
    );
    let mentions = device.run("graph mentions", json!({}))["mentions"].clone();
    assert_eq!(
        (strings(&mentions, "path"), strings(&mentions, "note")),
        (vec!["tide-alarm.md".into()], vec!["tide-chart.md".into()])
    );
}

#[test]
fn suggestions_give_reasons_and_inferred_edges_say_so() {
    let device = two_clusters();
    let reply = device.run("graph suggest", json!({"notes": "tide-alarm"}));
    assert!(
        reply["suggestions"][0]["to"]["id"] == "tide-chart.md" && reply["degraded"].is_string()
    );
    assert!(
        reply["suggestions"][0]["reasons"][0].as_str().unwrap().contains("tide-alarm.md:3 says")
    );
    assert!(device.run("graph communities", json!({"near": 1}))["degraded"].is_string());
    let device = device.and_models();
    device.run("index", json!({}));
    let step =
        device.run("graph neighbours", json!({"note": "apart", "near": 1}))["steps"][0].clone();
    assert!(
        step["id"].as_str().unwrap().starts_with("bread") && step["edge"]["origin"] == "inferred",
        "{step}"
    );
}

#[test]
fn exports_keep_titles_as_text() {
    let device = two_clusters();
    let text =
        |format: &str| device.attempt("graph export", json!({"format": format})).unwrap().text;
    assert_eq!(
        text("jsonl")
            .lines()
            .filter(|line| serde_json::from_str::<Value>(line).unwrap()["type"] == "edge")
            .count(),
        9
    );
    assert!(text("csv").contains("bread-oven.md,bread-flour.md,link,uses,written,3\n"));
    assert!(text("csv-nodes").contains("apart.md,\"'=1+1"));
    assert!(
        text("graphml").contains("&amp; &quot;loaves&quot;</data>")
            && !text("graphml").contains("<b>")
    );
}

#[test]
fn a_saved_report_is_found_and_changes_neither_graph_nor_privacy() {
    let device = two_clusters();
    device.run("init", json!({"yes": true}));
    device.write(
        "vault/private/secret-plan.md",
        "# Secret plan\n\n[[tide-table]] [[tide-gauge]] [[tide-alarm]]\n",
    );
    let before = device.run("graph export", json!({}));
    let saved = device.run("graph report", json!({"save": true}));
    assert!(!saved["text"].as_str().unwrap().to_lowercase().contains("secret"));
    assert!(device.find("which communities and hubs are there?")[0].ends_with("graph-report.md"));
    assert_eq!(device.run("graph export", json!({})), before);
}

#[test]
fn entities_and_relations_are_extracted_through_a_checked_order() {
    let device = Device::with_home_vault();
    device
        .write("vault/notes/alarm.md", "# Alarm\n\nThe tide alarm depends on the harbour gauge.\n");
    let order = device.run("graph extract", json!({"notes": "alarm"}))["orders"][0].clone();
    assert!(
        device
            .attempt("work show", json!({"id": order}))
            .unwrap()
            .text
            .contains("> The tide alarm depends")
    );
    let entity = |id: &str| json!({"id": id, "label": id.replace('-', " "), "kind": "system", "spans": ["s1"]});
    let mut result = json!({"entities": [entity("tide-alarm")], "edges": [{"from": "tide-alarm", "relation": "depends_on", "to": "harbour-gauge", "spans": ["s1"]}]});
    assert_eq!(
        strings(
            &device.run("work submit", json!({"id": order, "result": result}))["faults"],
            "code"
        ),
        ["entity-unknown"]
    );
    result["entities"] = json!([entity("tide-alarm"), entity("harbour-gauge")]);
    device.accepted("work submit", json!({"id": order, "result": result}));
    assert_eq!(
        ids(&device, "graph neighbours", json!({"note": "tide alarm"}), "steps"),
        ["entity:harbour-gauge", "notes/alarm.md"]
    );
    assert_eq!(
        device.run("graph extract", json!({"notes": "notes/alarm.md"}))["orders"],
        json!([])
    );
}
