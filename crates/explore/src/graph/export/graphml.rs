//! The graph as GraphML.

use serde_json::Value;

use super::fields::{EDGE_FIELDS, NODE_FIELDS, plain};

pub(super) fn text(nodes: &[Value], edges: &[Value]) -> String {
    let node_fields = [&[("id", "string")], &NODE_FIELDS[..]].concat();
    let node = |row: &Value| {
        let data = data("node", &node_fields, row);
        format!("    <node id=\"{}\">{data}</node>\n", token(&row["id"]))
    };
    let edge = |(row, number): (&Value, usize)| {
        let (source, target) = (token(&row["from"]), token(&row["to"]));
        let data = data("edge", &EDGE_FIELDS, row);
        format!(
            "    <edge id=\"e{number}\" source=\"{source}\" target=\"{target}\">{data}</edge>\n"
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n\
         {}{}  <graph edgedefault=\"directed\">\n{}  </graph>\n</graphml>\n",
        keys("node", &node_fields),
        keys("edge", &EDGE_FIELDS),
        nodes.iter().map(node).chain(edges.iter().zip(0..).map(edge)).collect::<String>(),
    )
}

fn keys(owner: &str, fields: &[(&str, &str)]) -> String {
    let key = |(name, kind): &(&str, &str)| {
        // Readers keep an attribute called `id` for the element's own.
        let shown = if *name == "id" { "ref" } else { name };
        format!(
            "  <key id=\"{owner}-{name}\" for=\"{owner}\" attr.name=\"{shown}\" \
             attr.type=\"{kind}\"/>\n"
        )
    };
    fields.iter().map(key).collect()
}

fn data(owner: &str, fields: &[(&str, &str)], row: &Value) -> String {
    let datum = |(name, _): &(&str, &str)| {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = pulldown_cmark_escape::escape_html(&mut text, &plain(&row[name]));
        let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        format!("<data key=\"{owner}-{name}\">{text}</data>")
    };
    fields.iter().filter(|(name, _)| !row[name].is_null()).map(datum).collect()
}

/// GraphML's schema wants an id to be an XML name token, which has no slash or space.
fn token(id: &Value) -> String {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b".-:".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("_{byte:02X}"),
    };
    id.as_str().unwrap_or_default().bytes().map(escaped).collect()
}
