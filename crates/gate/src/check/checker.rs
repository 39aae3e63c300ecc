//! The faults of each file: what is wrong whatever one's taste in notes.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rutter_context::{Context, Depth, Graph, Links, ParsedNote, View};
use rutter_core::finding::{Code, Finding};
use rutter_core::frontmatter::Syntax;
use rutter_core::text::{Lines, fold, slice};
use rutter_core::{path, secrets};
use rutter_evidence::Evidence;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, settings};

use super::citations::Tally;
use super::records;
use super::schema::Schemas;

/// Finds the faults of a view's files, and caches what several files need.
pub struct Checker<'a> {
    pub view: &'a View,
    pub links: Links<'a>,
    pub evidence: Evidence<'a>,
    schemas: Schemas<'a>,
    graph: OnceLock<Graph>,
    pub(super) tally: Mutex<Tally>,
    /// For each note that was asked, the anchors that it declares by hand.
    pub(super) declared: Mutex<HashMap<String, HashSet<String>>>,
}

impl<'a> Checker<'a> {
    pub fn new(cx: &'a Context<'a>, view: &'a View, depth: Depth) -> Self {
        Self {
            view,
            links: Links::new(view),
            evidence: Evidence::of(cx, view, depth),
            schemas: Schemas::of(view),
            graph: OnceLock::new(),
            tally: Mutex::default(),
            declared: Mutex::default(),
        }
    }

    pub fn faults_of_all(&self, files: &[&str]) -> Vec<Finding> {
        self.evidence.expect(files.iter().filter_map(|file| self.view.note(file)));
        files.par_iter().flat_map_iter(|file| self.faults(file)).collect()
    }

    pub fn faults(&self, file: &str) -> Vec<Finding> {
        let parsed = match self.view.parsed(file) {
            Some(Ok(parsed)) => parsed,
            Some(Err(reason)) => return vec![unreadable(file, reason)],
            None => return Vec::new(),
        };
        let mut findings = self.leaks(file, parsed);
        // Raw evidence is as it came, and a proposal is checked when it is accepted.
        if self.view.vault.role_of(file) == Some(Role::Sources) || path::is_proposal(file) {
            return findings;
        }
        findings.extend(frontmatter(file, parsed));
        findings.extend(self.schemas.faults(file, parsed));
        findings.extend(parsed.note.links.iter().filter_map(|link| self.link(file, link)));
        findings
            .extend(parsed.citations().iter().filter_map(|citation| self.citation(file, citation)));
        if path::is_rows(file) {
            findings.extend(self.rows(file, parsed));
        }
        findings
    }

    /// What is wrong with files that are not read, and with the layout.
    pub fn faults_of_folder(&self) -> Vec<Finding> {
        let conflict = |file: &str| {
            let message = format!("this is another version of {}", path::conflict_original(file)?);
            let remedy = "merge the two, then delete this one";
            Some(Code::SYNC_CONFLICT.at(file, 1, message, remedy.into()))
        };
        let skipped = self.view.skipped().map(|left| unreadable(&left.path, &left.reason));
        skipped
            .chain(records::damaged(self.view))
            .chain(self.view.paths().filter_map(conflict))
            .chain(miscased_roles(&self.view.vault))
            .collect()
    }

    pub(super) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::of(self.view, |_| true))
    }

    pub fn tally(&self) -> Tally {
        *self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn leaks(&self, file: &str, ParsedNote { note, text }: &ParsedNote) -> Vec<Finding> {
        let vault = &self.view.vault;
        if vault.is_private(file) {
            return Vec::new();
        }
        let secret = |at: usize| {
            let remedy = "take it out, and revoke it if the file was ever committed".into();
            let message = "this line holds a key, token or password".into();
            Code::SECRET.at(file, Lines::new(text).line_at(at), message, remedy)
        };

        let misplaced = note.is_marked_private.then(|| {
            let folder = vault.folder(Role::Private);
            let message = format!("its visibility is private, but it lies outside {folder}/");
            let remedy =
                format!("`rutter note mv` it into {folder}/; until then `sync` leaves it out");
            let line = note.frontmatter.line_of(text, "visibility");
            Code::PRIVATE_LEAK.at(file, line, message, remedy)
        });
        secrets::unmistakable(text).map(secret).chain(misplaced).collect()
    }
}

fn unreadable(file: &str, reason: &str) -> Finding {
    let remedy = "mend it, or list it in .rutterignore";
    Code::FILE_UNREADABLE.at(file, 1, format!("it is not read: {reason}"), remedy.into())
}

fn frontmatter(file: &str, ParsedNote { note, text }: &ParsedNote) -> Vec<Finding> {
    let block = slice(text, note.frontmatter.source.clone());
    let is_unfilled = path::is_template(file) && (block.contains("{{") || block.contains("<%"));
    let invalid = note.frontmatter.error.as_ref().filter(|_| !is_unfilled).map(|invalid| {
        let remedy = match note.frontmatter.syntax {
            Syntax::Yaml => {
                "put quotes around values that hold `: ` or start with a symbol, and end the block \
                 with `---`"
            }
            Syntax::Toml => {
                "write each field once, as `name = \"text\"`, and end the block with `+++`"
            }
        };
        Code::FRONTMATTER_INVALID.at(file, invalid.line, invalid.message.clone(), remedy.into())
    });
    let dates = note.unreadable_dates(text).into_iter().filter(|_| !path::is_template(file)).map(
        |(line, name, value)| {
            let message = format!("`{value}` in the field `{name}` cannot be read as a date");
            Code::DATE_UNREADABLE.at(file, line, message, "write it as YYYY-MM-DD".into())
        },
    );
    invalid.into_iter().chain(dates).collect()
}

/// A role names its folder exactly, so `Sources/` does not play the role of `sources`.
fn miscased_roles(vault: &Vault) -> impl Iterator<Item = Finding> {
    let on_disk = |folder: &str| {
        folder.split('/').try_fold(String::new(), |above, wanted| {
            let entries = std::fs::read_dir(vault.root().join(&above)).ok()?.flatten();
            let names = entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .filter_map(|entry| entry.file_name().into_string().ok());
            let name = names
                .filter(|name| fold(name) == fold(wanted))
                .max_by_key(|name| name == wanted)?;
            path::join(&above, &name)
        })
    };
    Role::ALL.into_iter().filter_map(move |role| {
        let (name, folder) = (role.name(), vault.settings()?.folder(role));
        let found = on_disk(folder).filter(|found| found != folder)?;
        Some(Code::ROLE_FOLDER_CASE.at(
            settings::FILE_NAME,
            1,
            format!("the role `{name}` names the folder `{folder}`, but the vault has `{found}`"),
            format!("rename the folder, or set {name} = \"{found}\" under [roles]"),
        ))
    })
}
