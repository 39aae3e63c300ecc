//! Charters: the rules that hold in a part of a vault, and how much an agent may do alone there.

use std::fmt;

use rutter_context::kinds;
use rutter_core::note::Note;
use rutter_core::path;
use rutter_index::read_note;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::Serialize;

/// How much an agent may do without a person, from reading only (A0) to nearly everything (A4).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub enum Autonomy {
    A0,
    #[default]
    A1,
    A2,
    A3,
    A4,
}

/// A `CHARTER.md`, whose rules hold in its folder and below.
pub struct Charter {
    pub path: String,
    pub note: Note,
    pub text: String,
    /// Whether it is text, with valid frontmatter.
    is_sound: bool,
}

impl Autonomy {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::A0 => "read the vault, and change nothing in it",
            Self::A1 => "propose changes to the vault; a person accepts them",
            Self::A2 => "propose changes; upkeep may be accepted unasked",
            Self::A3 => {
                "propose changes; upkeep, notes, facts and project pages may be accepted unasked"
            }
            Self::A4 => {
                "propose changes; all but charters, house rules and policy may be accepted unasked"
            }
        }
    }

    /// The lowest level that a chain states.
    pub fn of<'a>(chain: impl IntoIterator<Item = &'a Charter>) -> Self {
        chain.into_iter().filter_map(Charter::autonomy).min().unwrap_or_default()
    }
}

impl fmt::Display for Autonomy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl Charter {
    /// From the vault's root down to `area`. `private` adds the same folders inside `private/`.
    pub fn chain(vault: &Vault, area: &str, private: bool) -> Vec<Self> {
        let ends = area.match_indices('/').map(|(at, _)| at).chain([area.len()]);
        let mut folders: Vec<&str> =
            [""].into_iter().chain(ends.filter_map(|end| area.get(..end))).collect();
        folders.dedup();
        let mut places = Vec::new();
        for folder in folders {
            places.push(folder.to_owned());
            let hidden = path::join(vault.folder(Role::Private), folder);
            places.extend(hidden.filter(|_| private && !vault.is_private(area)));
        }
        places.iter().filter_map(|folder| Self::read(vault, folder)).collect()
    }

    fn read(vault: &Vault, folder: &str) -> Option<Self> {
        let files = disk::list(&vault.locate(folder).ok()?);
        let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
        let name = names.find(|name| kinds::is_charter(name))?;
        let path = path::join(folder, name)?;
        let text = vault.locate(&path).ok().and_then(|at| read_note(&at).ok());
        let (is_text, text) = (text.is_some(), text.unwrap_or_default());
        let note = Note::parse(&path, &text);
        Some(Self { is_sound: is_text && note.frontmatter.error.is_none(), note, path, text })
    }

    /// A level that cannot be read is the lowest.
    pub fn autonomy(&self) -> Option<Autonomy> {
        let Some(written) = self.note.frontmatter.text("autonomy") else {
            return (!self.is_sound).then_some(Autonomy::A0);
        };
        let digits =
            written.trim_start_matches(['A', 'a']).split(|c: char| !c.is_ascii_digit()).next();
        Some(match digits {
            Some("1") => Autonomy::A1,
            Some("2") => Autonomy::A2,
            Some("3") => Autonomy::A3,
            Some("4") => Autonomy::A4,
            _ => Autonomy::A0,
        })
    }
}
