//! The graph as Cypher statements, one to a line. Running them again adds nothing twice.

use serde_json::Value;

use super::fields::{EDGE_FIELDS, NODE_FIELDS};

/// Every node has this label beside that of its kind, so that one index finds the ends of any edge.
const LABEL: &str = "Rutter";

pub(super) fn text(nodes: &[Value], edges: &[Value]) -> String {
    let index = format!("CREATE INDEX rutter_id IF NOT EXISTS FOR (n:{LABEL}) ON (n.id);\n");
    let by_id = |name: &str, id: &Value| format!("({name}:{LABEL} {{id: {}}})", literal(id));
    let node = |row: &Value| {
        let mut kind = row["kind"].as_str().unwrap_or_default().to_owned();
        kind.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        let fields = NODE_FIELDS.map(|(name, _)| format!("n.{name} = {}", literal(&row[name])));
        format!("MERGE {} SET n:{kind}, {};\n", by_id("n", &row["id"]), fields.join(", "))
    };
    let edge = |row: &Value| {
        // A type cannot be a string, so it is never a word of the user's.
        let kind = row["kind"].as_str().unwrap_or_default().to_uppercase();
        let filled = EDGE_FIELDS.iter().filter(|(name, _)| !row[name].is_null());
        let fields: Vec<_> =
            filled.map(|(name, _)| format!("{name}: {}", literal(&row[name]))).collect();
        let (from, to) = (by_id("a", &row["from"]), by_id("b", &row["to"]));
        format!("MATCH {from} MATCH {to} MERGE (a)-[:{kind} {{{}}}]->(b);\n", fields.join(", "))
    };
    std::iter::once(index).chain(nodes.iter().map(node)).chain(edges.iter().map(edge)).collect()
}

/// JSON's strings, numbers and `null` are Cypher's too.
fn literal(value: &Value) -> String {
    value.to_string()
}
