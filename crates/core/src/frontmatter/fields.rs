//! What reading a block gives, in either syntax.

use serde_json::{Map, Value};

#[derive(Default)]
pub(super) struct Fields {
    pub typed: Map<String, Value>,
    /// With every number as it is written.
    pub written: Map<String, Value>,
}

impl Fields {
    /// Reads each entry of an invalid block alone, so that one slip does not hide a note's status.
    pub fn salvage(
        block: &str,
        starts_entry: impl Fn(&str) -> bool,
        parse: impl Fn(&str) -> Option<Self>,
    ) -> Self {
        let mut entries: Vec<String> = Vec::new();
        for line in block.split_inclusive('\n') {
            match entries.last_mut() {
                Some(entry) if !starts_entry(line) => entry.push_str(line),
                _ => entries.push(line.to_owned()),
            }
        }
        let mut all = Self::default();
        for Self { typed, written } in entries.iter().filter_map(|entry| parse(entry)) {
            all.typed.extend(typed);
            all.written.extend(written);
        }
        all
    }
}
