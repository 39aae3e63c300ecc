//! The repositories that a session reaches from where it stands, as one that is started in their
//! parent folder does. The session is as private as the most private of them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rutter_context::{Context, Identity};
use rutter_hosts::transcript::{Content, Entry};
use rutter_vault::settings;

/// A script that is pasted into a command names its folders early.
const WORDS_TRIED: usize = 200;

/// What git has said of each checkout, kept for all the sessions of one run.
#[derive(Default)]
pub(super) struct Checkouts(Mutex<HashMap<PathBuf, Option<Identity>>>);

impl Checkouts {
    pub fn identity(&self, root: &Path) -> Option<Identity> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(root.into()).or_insert_with(|| Identity::around(root)).clone()
    }
}

/// Watches one transcript for the checkouts that it names.
pub(super) struct Visits {
    folder: PathBuf,
    tried: HashSet<String>,
    roots: HashSet<PathBuf>,
}

impl Visits {
    pub fn from(folder: Option<&str>) -> Self {
        Self {
            folder: folder.unwrap_or_default().into(),
            tried: HashSet::new(),
            roots: HashSet::new(),
        }
    }

    /// The checkouts that `entry` is the first to name.
    pub fn of(&mut self, cx: &Context<'_>, entry: &Entry) -> Vec<PathBuf> {
        let words = |text| {
            let is_break = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
            let quoted = str::split(text, ['"', '\'']).skip(1).step_by(2);
            str::split(text, is_break)
                .chain(quoted)
                .filter(|word| !word.is_empty())
                .take(WORDS_TRIED)
        };
        let named: Vec<&str> = match &entry.content {
            Content::Read(file) | Content::Edited(file) => vec![file],
            Content::Command(text) | Content::Tool { input: text, .. } => words(text).collect(),
            // A host puts the file that a prompt mentions before the model, with no tool call.
            Content::User(text) => {
                text.split_whitespace().filter_map(|word| word.strip_prefix('@')).collect()
            }
            _ => Vec::new(),
        };
        let mut roots: Vec<PathBuf> = Vec::new();
        for name in named {
            let root = self.tried.insert(name.into()).then(|| self.checkout_of(cx, name)).flatten();
            roots.extend(root.filter(|root| self.roots.insert(root.clone())));
        }
        roots
    }

    fn checkout_of(&self, cx: &Context<'_>, name: &str) -> Option<PathBuf> {
        let name = name.strip_prefix("$HOME/").map_or(name.into(), |rest| format!("~/{rest}"));
        let place = if name.starts_with("~/") {
            cx.environment.absolute(name)
        } else {
            self.folder.join(name)
        };
        // A file may be gone by now, and its folder not.
        let mut above =
            place.ancestors().take_while(|place| place.is_absolute() && *place != self.folder);
        let real = above.find_map(|place| dunce::canonicalize(place).ok())?;
        let root = cx.checkout_around(&real)?;
        (!root.join(settings::FILE_NAME).exists()).then(|| root.into())
    }
}
