//! The graph in other tools' formats, and its attachments.

use serde_json::{Value, json};

use crate::device::{Device, strings};

fn harbour() -> Device {
    Device::with(&[
        ("rutter.toml", ""),
        (
            "notes/a b.md",
            "# Say \"hi\"}); \\\\ & go\n\n![](chart.png) [[c]] [[c]]\n\nsupports:: [[c]]\n",
        ),
        ("notes/c.md", "[[tables.csv]]\n"),
        ("notes/chart.png", "png"),
        ("notes/tables.csv", "a,b"),
        ("notes/loose.pdf", "%PDF"),
        ("notes/build.sh", "true"),
        ("graph/e.jsonl", "{\"id\":\"x\",\"kind\":\"thing\",\"label\":\"![[c]] #tag\"}\n"),
        ("private/zzplan.md", "![](zzscan.png) [[c]]\n"),
        ("private/zzscan.png", "png"),
    ])
}

fn exported(device: &Device, format: &str) -> String {
    device.attempt("graph export", json!({"format": format})).unwrap().text
}

#[test]
fn attachments_are_nodes_and_private_ones_only_on_request() {
    let device = harbour();
    let nodes = device.run("graph export", json!({}))["nodes"].clone();
    let attachments = nodes.as_array().unwrap().iter().filter(|node| node["kind"] == "attachment");
    assert_eq!(
        strings(&attachments.cloned().collect(), "id"),
        ["notes/chart.png", "notes/loose.pdf", "notes/tables.csv"]
    );
    for format in ["graphml", "cypher", "canvas"] {
        assert!(!exported(&device, format).contains("zz"), "{format}");
        let all = device.attempt("graph export", json!({"format": format, "private": true}));
        assert!(all.unwrap().text.contains("private/zzscan.png"), "{format}");
    }
}

#[test]
fn graphml_has_tokens_for_ids_and_cypher_has_strings_for_text() {
    let device = harbour();
    let node = r#"<node id="notes_2Fa_20b.md"><data key="node-id">notes/a b.md</data>"#;
    assert!(exported(&device, "graphml").contains(node));
    let cypher = exported(&device, "cypher");
    for statement in [
        r#"MERGE (n:Rutter {id: "notes/a b.md"}) SET n:Note, n.label = "Say \"hi\"}); \\ & go", "#,
        r#"MATCH (b:Rutter {id: "notes/c.md"}) MERGE (a)-[:LINK {kind: "link", relation: "supports", origin: "written", line: 5}]->(b);"#,
    ] {
        assert!(cypher.contains(statement), "{cypher}");
    }
}

#[test]
fn a_canvas_has_a_card_for_each_node_and_none_overlap() {
    let canvas: Value = serde_json::from_str(&exported(&harbour(), "canvas")).unwrap();
    let (groups, cards): (Vec<_>, Vec<_>) =
        canvas["nodes"].as_array().unwrap().iter().partition(|node| node["type"] == "group");
    let overlap = |a: &Value, b: &Value| {
        [("x", "width"), ("y", "height")].iter().all(|(start, length)| {
            let span = |it: &Value| [start, length].map(|field| it[field].as_i64().unwrap());
            let ([a, a_length], [b, b_length]) = (span(a), span(b));
            a < b + b_length && b < a + a_length
        })
    };
    assert_eq!(cards.len(), 6);
    for card in &cards {
        assert_eq!(cards.iter().filter(|other| overlap(card, other)).count(), 1);
        assert_eq!(groups.iter().filter(|group| overlap(card, group)).count(), 1);
    }
    assert!(cards.iter().any(|card| card["text"] == "`![[c]] #tag`\n\n`entity:x`"));
    let file = |id: &Value| cards.iter().find(|card| card["id"] == *id).unwrap()["file"].clone();
    let line = |it: &Value| json!([file(&it["fromNode"]), file(&it["toNode"]), it["label"]]);
    assert_eq!(
        canvas["edges"].as_array().unwrap().iter().map(line).collect::<Value>(),
        json!([
            ["notes/a b.md", "notes/chart.png", "embed"],
            ["notes/a b.md", "notes/c.md", null],
            ["notes/a b.md", "notes/c.md", "supports"],
            ["notes/c.md", "notes/tables.csv", null],
        ])
    );
}
