//! The graph as a JSON Canvas, which Obsidian opens: a group of cards for each community.

use std::collections::{BTreeMap, HashSet};

use rutter_core::hash;
use rutter_core::text::code_span;
use serde_json::{Value, json};

use super::fields::plain;

/// In pixels.
const CARD: [usize; 2] = [320, 200];
const GAP: usize = 80;
/// The format has this many preset colours.
const COLOURS: usize = 6;

pub(super) fn text(nodes: &[Value], edges: &[Value], communities: &[String]) -> String {
    let mut groups: BTreeMap<usize, Vec<&Value>> = BTreeMap::new();
    for node in nodes {
        let community = node["community"].as_u64().map_or(communities.len(), |it| it as usize);
        groups.entry(community).or_default().push(node);
    }
    let [across, down] = CARD.map(|length| length + GAP);
    let row_width = 2 * columns_for(nodes.len()) * across;
    let (mut cards, mut left, mut top, mut bottom) = (Vec::new(), 0, 0, 0);
    for (community, mut members) in groups {
        members.sort_by_key(|node| std::cmp::Reverse(node["degree"].as_u64()));
        let columns = columns_for(members.len());
        let (width, height) =
            (columns * across + GAP, members.len().div_ceil(columns) * down + GAP);
        if left > 0 && left + width > row_width {
            (left, top) = (0, bottom + 2 * GAP);
        }
        // A group comes first, since later nodes lie over earlier ones.
        cards.push(json!({
            "id": id(&json!(community)), "type": "group", "x": left, "y": top, "width": width,
            "height": height, "color": (community % COLOURS + 1).to_string(),
            "label": communities.get(community).map_or("Unlinked", String::as_str),
        }));
        cards.extend(members.iter().enumerate().map(|(at, node)| {
            card(node, left + GAP + at % columns * across, top + GAP + at / columns * down)
        }));
        (left, bottom) = (left + width + 2 * GAP, bottom.max(top + height));
    }
    // Lines between the same cards would lie on each other.
    let mut drawn = HashSet::new();
    let lines: Vec<Value> =
        edges.iter().map(line).filter(|line| drawn.insert(line["id"].to_string())).collect();
    format!("{:#}\n", json!({"nodes": cards, "edges": lines}))
}

fn columns_for(cards: usize) -> usize {
    cards.saturating_sub(1).isqrt() + 1
}

fn id(of: &Value) -> String {
    hash::short(of.to_string().as_bytes(), 16)
}

fn card(node: &Value, x: usize, y: usize) -> Value {
    let mut card =
        json!({"id": id(&node["id"]), "x": x, "y": y, "width": CARD[0], "height": CARD[1]});
    if node["kind"] == "note" || node["kind"] == "attachment" {
        (card["type"], card["file"]) = ("file".into(), node["id"].clone());
    } else {
        // A card's text is Markdown, and in a code span nothing is a link, a tag or HTML.
        let [label, name] = ["label", "id"].map(|field| code_span(&plain(&node[field])));
        (card["type"], card["text"]) = ("text".into(), format!("{label}\n\n{name}").into());
    }
    card
}

fn line(edge: &Value) -> Value {
    let (from, to, relation) = (&edge["from"], &edge["to"], &edge["relation"]);
    let label = if relation.is_null() { &edge["kind"] } else { relation };
    let mut line =
        json!({"id": id(&json!([from, to, label])), "fromNode": id(from), "toNode": id(to)});
    if label != "link" {
        line["label"] = plain(label).into();
    }
    line
}
