//! What sort of note a file is, going by its name or its frontmatter.

use rutter_core::note::{Link, Note};
use rutter_core::path;
use rutter_core::text::fold;
use rutter_vault::Vault;

const CHARTER: &str = "CHARTER.md";
pub const MAP_TYPES: [&str; 3] = ["map", "moc", "hub"];
/// Records are found by their type, and need no link.
const RECORD_TYPES: [&str; 5] = ["task", "reminder", "directive", "project", "session"];
pub const INDEX: &str = "index.md";
pub const GLOSSARY: &str = "glossary.md";

pub fn is_charter(file: &str) -> bool {
    path::file_name(file).eq_ignore_ascii_case(CHARTER)
}

pub fn is_record(note: &Note) -> bool {
    note.frontmatter.text("type").is_some_and(|kind| RECORD_TYPES.contains(&fold(&kind).as_str()))
}

pub fn is_map(note: &Note) -> bool {
    note.frontmatter.text("type").is_some_and(|kind| MAP_TYPES.contains(&fold(&kind).as_str()))
}

pub fn is_generated(note: &Note) -> bool {
    note.frontmatter.word("generated_by").is_some_and(|writer| writer == "rutter")
}

/// Whether a page of this name is kept for rutter to write.
pub fn is_reserved(file: &str) -> bool {
    [INDEX, GLOSSARY].iter().any(|name| name.eq_ignore_ascii_case(path::file_name(file)))
}

/// The files at a vault's root that hosts read as standing instructions.
pub fn is_house_rules(path: &str) -> bool {
    ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].iter().any(|name| name.eq_ignore_ascii_case(path))
}

/// A note's frontmatter as the index holds it: names and values, folded.
pub(crate) type Fields = [(String, String)];

/// The values of the field `wanted`.
pub fn values<'a>(fields: &'a Fields, wanted: &'a str) -> impl Iterator<Item = &'a String> {
    fields.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value)
}

pub fn has(fields: &Fields, name: &str, wanted: &str) -> bool {
    values(fields, name).any(|value| value == wanted)
}

/// Whether a note says that it is to stay on this device.
pub fn asks_for_privacy(fields: &Fields) -> bool {
    says(fields, "visibility", "private")
}

/// Whether a note may be used only when it is asked for: it is forbidden, or private and misplaced.
pub fn is_withheld(vault: &Vault, note: &str, fields: &Fields) -> bool {
    says(fields, "epistemic_status", "forbidden_for_use")
        || asks_for_privacy(fields) && !vault.is_private(note)
}

fn says(fields: &Fields, wanted: &str, value: &str) -> bool {
    fields.iter().any(|(name, found)| {
        found == value && name.trim_start_matches("agentplane_context.") == wanted
    })
}

/// The projects that a note says it belongs to; a project's page belongs to that project.
pub fn owners(note: &str, fields: &Fields) -> Vec<String> {
    let is_page = has(fields, "type", "project")
        || fields.iter().any(|(name, _)| name == "remotes" || name == "root_commits");
    if is_page {
        return values(fields, "id").cloned().chain([fold(path::stem(note))]).collect();
    }
    let name = |value: &String| match value.contains('[') {
        true => path::file_name(&Link::in_field(value).target).trim_end_matches(".md").to_owned(),
        false => value.clone(),
    };
    values(fields, "project").map(name).collect()
}
