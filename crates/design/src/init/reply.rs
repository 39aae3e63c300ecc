//! What `init` made, or would make.

use std::collections::BTreeMap;

use rutter_context::{FAINT, Reply, STRONG, Screen};
use rutter_core::text::{count, printable};
use rutter_derive::{Design, Origin};
use schemars::JsonSchema;
use serde::Serialize;

use crate::describe;

/// Of more files than this in one folder, only the number is given.
const NAMED: usize = 6;

/// What `init` answers with.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum InitReply {
    Made(Box<Initialised>),
    /// With `--schema`.
    Schema(serde_json::Value),
}

/// The vault that `init` made, adopted or registered.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Initialised {
    pub vault: String,
    pub home: bool,
    pub dry_run: bool,
    /// What the folder was, if it had notes.
    pub adopted: Option<Origin>,
    /// Absent if it was a vault already.
    pub design: Option<Design>,
    pub created: Vec<String>,
    /// Files of the design that were there already, and are untouched.
    pub kept: Vec<String>,
    /// Whether a git repository was started.
    pub git_initialised: bool,
    pub receipt: Option<String>,
    /// What changes for what was there already.
    pub notices: Vec<String>,
}

impl Initialised {
    fn files(&self) -> String {
        let mut folders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for file in &self.created {
            let (folder, name) =
                file.split_once('/').map_or((String::new(), file.as_str()), |(folder, name)| {
                    (format!("{folder}/"), name)
                });
            folders.entry(folder).or_default().extend((!name.starts_with(".git")).then_some(name));
        }
        let line = |(folder, names): (&String, &Vec<&str>)| {
            let names =
                if names.len() > NAMED { count(names.len(), "file") } else { names.join(", ") };
            printable(&format!("  + {}\n", format!("{folder} {names}").trim())).into_owned()
        };
        folders.iter().map(line).collect()
    }
}

impl Reply for InitReply {
    fn render(&self, screen: &Screen) -> String {
        let made = match self {
            Self::Made(made) => made,
            Self::Schema(schema) => return format!("{schema:#}\n"),
        };
        let verb = match (made.created.is_empty(), made.adopted) {
            (true, _) => ["Registered", "Would register"].map(String::from),
            (_, None) => ["Made", "Would make"].map(String::from),
            (_, Some(origin)) => {
                ["Adopted", "Would adopt"].map(|verb| format!("{verb} {} as", origin.words()))
            }
        };
        let kind = if made.home { "the home vault" } else { "a vault" };
        let design = made.design.as_ref().filter(|_| made.dry_run);
        let mut text = design.map(|one| describe::describe(one, screen) + "\n").unwrap_or_default();
        text += &format!(
            "{} {kind} in {}\n{}",
            verb[usize::from(made.dry_run)],
            screen.paint(STRONG, &made.vault),
            made.files()
        );
        for path in &made.kept {
            text += &screen.line(FAINT, &format!("  = {path} (yours, untouched)"));
        }
        if made.git_initialised {
            text += "Started a git repository there; nothing is committed yet.\n";
        }
        if made.design.is_some() && !made.dry_run {
            text += "`rutter why` explains its design, and `rutter why PATH` any file.\n";
        }
        if made.design.is_none() && !made.home && !made.dry_run && !made.created.is_empty() {
            text += "Commit it. `rutter remember --team` proposes a note, and a colleague runs `rutter trust` once.\n";
        }
        if made.home && !made.dry_run {
            text += "Next: `rutter setup` connects your agents, and imports their past sessions.\n";
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        let Self::Made(made) = self else { return Vec::new() };
        let warnings =
            made.design.iter().filter(|_| !made.dry_run).flat_map(|design| design.warnings.clone());
        warnings.chain(made.notices.clone()).collect()
    }
}
