//! Other tools' vaults: which tool made one, and which of its folders play which role. Only their
//! data is read; nothing of theirs is ever run.

use std::collections::BTreeMap;
use std::path::Path;

use rutter_core::frontmatter::{Frontmatter, read_yaml};
use rutter_core::path;
use rutter_core::text::slug;
use serde_json::Value;

use crate::disk;
use crate::role::Role;

/// Where Ars Contexta looks for its queue, in order.
pub const QUEUES: [&str; 3] = ["ops/queue.yaml", "ops/queue/queue.yaml", "ops/queue/queue.json"];
const MANIFEST: &str = "ops/derivation-manifest.md";
const DERIVATION: &str = "ops/derivation.md";

const AGENTPLANE: [(Role, &str); 7] = [
    (Role::Notes, "context/wiki"),
    (Role::Sources, "context/raw"),
    (Role::Inbox, "context/inbox"),
    (Role::Ops, "context/ops"),
    (Role::Facts, ".agentplane/context/derived/facts"),
    (Role::Graph, ".agentplane/context/derived/graph"),
    (Role::Tasks, ".agentplane/tasks"),
];

pub fn is_agentplane(root: &Path) -> bool {
    root.join(".agentplane/context").is_dir()
}

/// Older Ars Contexta vaults lack the marker file, so their derivation files count too.
pub fn is_ars_contexta(root: &Path) -> bool {
    [".arscontexta", MANIFEST, DERIVATION].iter().any(|marker| root.join(marker).exists())
}

/// The roles that another tool's files in `root` imply.
pub(crate) fn roles(root: &Path) -> Option<BTreeMap<Role, String>> {
    if is_agentplane(root) {
        return Some(AGENTPLANE.map(|(role, folder)| (role, folder.to_owned())).into());
    }
    let terms = is_ars_contexta(root).then(|| ArsTerms::of(root))?;
    let named = |(role, term): (Role, &str)| {
        let given = terms.0.get(term).into_iter().flatten().map(String::as_str).chain([term]);
        let spellings = given.flat_map(|name| [name.to_owned(), slug(name)]);
        let mut folders = spellings.filter_map(|name| path::inside(&name)).filter(|folder| {
            !folder.is_empty() && !folder.starts_with('.') && !path::is_within(folder, "ops")
        });
        Some((role, folders.find(|folder| disk::locate(root, folder).is_ok_and(|at| at.is_dir()))?))
    };
    let wanted = [(Role::Notes, "notes"), (Role::Inbox, "inbox"), (Role::Sources, "archive")];
    let mut roles: BTreeMap<Role, String> = wanted.into_iter().filter_map(named).collect();
    if !roles.contains_key(&Role::Notes) {
        roles.extend(folder_with_hub(root).map(|folder| (Role::Notes, folder)));
    }
    Some(roles)
}

fn folder_with_hub(root: &Path) -> Option<String> {
    let folders = disk::list(root).into_iter().filter(|folder| folder.join("index.md").is_file());
    let mut names = folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned()));
    names.find(|name| !["ops", "self", "manual", "templates"].contains(&name.as_str()))
}

/// An Ars Contexta vault's word for each universal term, and its position in each dimension: first
/// from the manifest, then from the tables of the derivation. A model wrote both, so either may be
/// absent, fenced or malformed.
pub struct ArsTerms(BTreeMap<String, Vec<String>>);

impl ArsTerms {
    pub fn of(root: &Path) -> Self {
        let read = |file| disk::read_text(&disk::locate(root, file).ok()?).ok()?;
        let mut terms: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut add = |term: &str, word: &str| {
            let word = word.trim().trim_matches(['`', '*', '"']).trim_end_matches('/');
            let term = slug(term).trim_end_matches("-folder").replace('-', "_");
            terms.entry(term).or_default().extend((!word.is_empty()).then(|| word.to_owned()));
        };
        let fields = manifest_fields(&read(MANIFEST).unwrap_or_default());
        let mut tables: Vec<&Value> =
            ["vocabulary", "dimensions"].iter().filter_map(|name| fields.get(*name)).collect();
        while let Some(table) = tables.pop() {
            for (term, value) in table.as_object().into_iter().flatten() {
                value.as_str().into_iter().for_each(|word| add(term, word));
                tables.extend(value.is_object().then_some(value));
            }
        }
        for row in read(DERIVATION).unwrap_or_default().lines() {
            if let ["", term, word, ..] = row.trim().split('|').collect::<Vec<_>>()[..] {
                add(term, word);
            }
        }
        Self(terms)
    }

    pub fn get(&self, term: &str) -> Option<&str> {
        self.0.get(term)?.first().map(String::as_str)
    }
}

/// Comments, a heading or a code fence may stand before the YAML.
fn manifest_fields(text: &str) -> serde_json::Map<String, Value> {
    let is_fence = |line: &&str| line.trim_end() == "---" || line.starts_with("```");
    let lines: Vec<&str> = text.lines().collect();
    let block = lines
        .split(is_fence)
        .find(|block| block.iter().any(|line| line.starts_with("vocabulary:")));
    let yaml = block.unwrap_or_default().join("\n");
    read_yaml(&yaml).unwrap_or_else(|_| Frontmatter::parse(&format!("---\n{yaml}\n---\n")).fields)
}
