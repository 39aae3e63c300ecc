//! Finds a vault's tasks, directives and maps, wherever they lie. It looks at the start of each
//! note and needs no index, so a brief is right on a fresh clone and with a damaged cache.

mod cache;

use std::collections::BTreeMap;
use std::io::Read;

use rayon::prelude::*;
use rutter_context::{Context, Error, kinds};
use rutter_core::citation::PIN_MARK;
use rutter_core::decode::decode;
use rutter_core::note::{BlockKind, Note};
use rutter_core::text::{Lines, one_line, slice, without_comments};
use rutter_core::{frontmatter, path};
use rutter_index::read_note;
use rutter_vault::settings::Role;
use rutter_vault::walk::NoteFile;
use rutter_vault::{Vault, foreign};

use crate::inherited::{self, Item};
use cache::NonRecordCache;

const HEAD_BYTES: u64 = 2048;

/// What a surveyed note is to the brief.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Task,
    Directive,
    Map,
    Identity,
    /// Any other note that cites evidence.
    Cited,
}

/// A note that the survey found, with its text.
pub struct RecordFile {
    pub kind: RecordKind,
    pub path: String,
    pub note: Note,
    pub text: String,
    /// If it is not a file of its own.
    pub inherited: Option<Item>,
}

/// A vault's records and counts of its notes, found without an index.
#[derive(Default)]
pub struct Survey {
    pub records: Vec<RecordFile>,
    /// How many curated notes each top folder holds; the root's name is empty.
    pub folders: BTreeMap<String, usize>,
    pub conflicts: Vec<String>,
    pub inbox: usize,
}

impl Survey {
    pub fn of(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        let listing = vault.walk_without_records()?;
        let mut survey = Self::default();
        let files = listing.notes.iter().map(|note| &note.path).chain(&listing.attachments);
        for file in files.filter(|file| !vault.is_private(file)) {
            let role = vault.role_of(file);
            let is_rules = kinds::is_charter(file) || kinds::is_house_rules(file);
            if path::conflict_original(file).is_some() {
                survey.conflicts.push(file.clone());
            } else if role == Some(Role::Inbox) {
                survey.inbox += 1;
            } else if path::is_note(file)
                && !is_rules
                && role.is_none_or(|role| role.is_curated() && role != Role::Identity)
            {
                let folder = file.split_once('/').map_or("", |(folder, _)| folder);
                *survey.folders.entry(folder.into()).or_default() += 1;
            }
        }
        let private = listing.notes.iter().filter(|note| vault.is_private(&note.path));
        survey.inbox += private.filter(|note| path::is_proposal(&note.path)).count();
        let known = NonRecordCache::load(cx, vault);
        let unknown: Vec<&NoteFile> =
            listing.notes.iter().filter(|file| !known.has(file)).collect();
        survey.records =
            unknown.par_iter().filter_map(|file| RecordFile::read(vault, file)).collect();
        known.renew(&listing.notes, &survey.records);
        let reader = cx.reader(vault);
        survey.records.retain(|record| reader.may_read(&record.path, &record.note.folded_fields()));
        survey.records.extend(inherited::items(vault).into_iter().map(RecordFile::inherited));
        Ok(survey)
    }
}

impl RecordFile {
    /// Changes with any edit, so that a request can name the version that was shown.
    pub fn hash(&self) -> String {
        rutter_core::hash::short(self.text.as_bytes(), 16)
    }

    fn read(vault: &Vault, file: &NoteFile) -> Option<Self> {
        let role = vault.role_of(&file.path);

        let role = if vault.is_goals_in_ops(&file.path) { Some(Role::Identity) } else { role };
        // Ars Contexta keeps its standing rules there.
        let is_methodology = role == Some(Role::Ops)
            && path::parent(&file.path) == "ops/methodology"
            && foreign::is_ars_contexta(vault.root());
        let is_raw =
            matches!(role, Some(Role::Sources | Role::Inbox | Role::Ops)) && !is_methodology;
        let by_folder = matches!(role, Some(Role::Tasks | Role::Identity)) || is_methodology;
        let skipped = is_raw
            || path::is_template(&file.path)
            || !path::is_markdown(&file.path)
            || path::is_proposal(&file.path)
            || kinds::is_charter(&file.path);
        if skipped
            || path::conflict_original(&file.path).is_some()
            || !by_folder && !may_be_record(file)
        {
            return None;
        }
        let text = read_note(&file.location).ok()?;
        let note = Note::parse(&file.path, &text);
        let typed = note.frontmatter.word("type");
        let kind = match (typed.as_deref().and_then(kind_named), role) {
            _ if is_methodology => {
                let category = note.frontmatter.word("category");
                let is_rationale = category.is_some_and(|name| name.contains("rationale"));
                (typed.as_deref() == Some("methodology") && !is_rationale)
                    .then_some(RecordKind::Directive)?
            }
            (Some(kind @ (RecordKind::Task | RecordKind::Directive)), _) => kind,
            (_, Some(Role::Identity)) => RecordKind::Identity,
            (Some(kind), _) => kind,
            (None, Some(Role::Tasks)) if typed.is_none() && path::stem(&file.path) != "README" => {
                RecordKind::Task
            }
            _ if text.contains(PIN_MARK) => RecordKind::Cited,
            _ => return None,
        };
        Some(Self { kind, path: file.path.clone(), note, text, inherited: None })
    }

    fn inherited(item: Item) -> Self {
        let due = item.due.map(|day| format!("due: {day}\n")).unwrap_or_default();
        let priority = if item.command.is_some() { "priority: low\n" } else { "" };
        let text = format!("---\ntitle: {}\n{due}{priority}---\n", frontmatter::quote(&item.title));
        let (path, note) =
            (format!("{}#line={}", item.file, item.line), Note::parse("task.md", &text));
        Self { kind: RecordKind::Task, path, note, text, inherited: Some(item) }
    }

    pub fn is_queued(&self) -> bool {
        self.inherited.as_ref().is_some_and(|item| item.command.is_some())
    }

    pub fn field(&self, name: &str) -> Option<String> {
        self.note.frontmatter.text(name)
    }

    /// The title, if the note gives one; else what it says first; else its file's name.
    pub fn gist(&self) -> String {
        let title = self.note.title(&self.path);
        if title != path::stem(&self.path) {
            return title;
        }
        let opening = self.field("description").or_else(|| self.first_block());
        opening.map_or(title, |text| one_line(&text))
    }

    pub fn first_block(&self) -> Option<String> {
        let lines = Lines::new(&self.text);
        let prose = self.note.blocks.iter().filter(|block| block.kind == BlockKind::Prose);
        let texts = prose.map(|block| one_line(&without_comments(lines.text(block.lines))));
        texts.map(|text| text.trim_start_matches("- ").to_owned()).find(|text| !text.is_empty())
    }
}

/// The lines of a note's body that say something, with headings made plain.
pub fn body_lines(note: &Note, text: &str) -> Vec<String> {
    let body = without_comments(slice(text, note.frontmatter.body_start..text.len()));
    let lines: Vec<&str> =
        body.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let heading =
        |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let kept = lines.iter().enumerate().filter_map(|(index, line)| {
        if !heading(line) {
            return Some((*line).to_owned());
        }
        let is_title = index == 0 && line.starts_with("# ");
        let has_text = lines.get(index + 1).is_some_and(|next| !heading(next));
        (has_text && !is_title).then(|| format!("{}:", line.trim_start_matches(['#', ' '])))
    });
    kept.collect()
}

fn kind_named(name: &str) -> Option<RecordKind> {
    match name {
        "task" | "reminder" => Some(RecordKind::Task),
        "directive" => Some(RecordKind::Directive),
        "map" | "moc" | "hub" => Some(RecordKind::Map),
        _ => None,
    }
}

/// False only if the start of the file shows that its type is none of ours, and that it cites nothing.
fn may_be_record(file: &NoteFile) -> bool {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    let read = std::fs::File::open(&file.location)
        .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let Some(head) = read.ok().and_then(|_| decode(&head).ok()) else { return true };
    let mut lines = head.lines();
    match lines.next().map(str::trim_end) {
        Some("---") => {}
        first => return first == Some("+++"),
    }
    for line in lines {
        match line.split_once(':') {
            Some((name, value))
                if name.trim_matches(['"', '\'', ' ']).eq_ignore_ascii_case("type")
                    && !name.starts_with(' ') =>
            {
                let word = value.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
                if word.is_none_or(|word| kind_named(&word.to_lowercase()).is_some()) {
                    return true;
                }
            }
            _ if line.contains(PIN_MARK) => return true,
            None if line.trim_end() == "---" => return false,
            _ => {}
        }
    }
    true
}
