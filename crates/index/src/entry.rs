//! What the index knows about a note besides its words. The little that every search asks of every
//! note is decoded at once; the rest, only for the notes that are looked at.

use std::ffi::OsString;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use rutter_core::citation::Citation;
use rutter_core::note::{Link, Name};
use rutter_core::text::{fold, one_line, slice};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::language::Language;
use crate::lexical::Document;
use crate::outline::{Outline, Passage};
use crate::span::SpanKind;
use crate::terms::Analyzer;
use crate::{Extract, File, dialogue, read_note, vocabulary};

const MAX_FIELD_BYTES: usize = 500;
/// The fields that decide who may see a note, and in which scope.
const TRAITS: [&str; 8] = [
    "type",
    "generated_by",
    "visibility",
    "epistemic_status",
    "project",
    "private",
    "remotes",
    "root_commits",
];

/// Frontmatter values, each after its field's name.
pub type Fields = [(String, String)];
pub(crate) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// An indexed note's metadata. It dereferences to its [`Details`].
#[derive(Clone)]
pub struct Entry {
    pub path: String,
    /// Those of its `fields` that decide who may see it, and in which scope. Many notes share them.
    pub traits: Arc<Fields>,
    pub(crate) summary: Summary,
    /// Its passages' keys, then its encoded details.
    pub(crate) stored: (Bytes, Range<usize>),
    pub(crate) details: OnceLock<Box<Details>>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// A hash of the file's place, size and time; 0 while that cannot be trusted to show an edit.
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    /// Seconds since 1970.
    pub changed: u32,
    pub date: Option<(i16, i8, i8)>,
    pub language: Language,
    /// In terms.
    pub length: u32,
    pub spans: u32,
    pub passages: u32,
    pub successor: Option<u32>,
    pub is_unreadable: bool,
    pub is_superseded: bool,
    pub is_dropped: bool,
    pub names_succession: bool,
    pub cites: bool,
    pub has_paths: bool,
    pub is_digest: bool,
    pub is_described: bool,
    pub is_pdf: bool,
}

/// The part of an [`Entry`] that is decoded only on demand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub title: String,
    pub status: Option<String>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    /// Each frontmatter value with its field's name, both folded.
    pub fields: Vec<(String, String)>,
    pub citations: Vec<Citation>,
    pub(crate) names: Vec<Name>,
    /// Where its text is.
    pub(crate) location: OsString,
    pub(crate) hash: u64,
    pub(crate) problem: Option<String>,
    pub(crate) spans: Vec<SpanEntry>,
    /// By passage: how many spans it has.
    pub(crate) passages: Vec<u32>,
    /// In a digest, by turn: when it began, in seconds since 1970.
    pub(crate) turn_times: Vec<Option<i64>>,
    pub(crate) successor_link: Option<String>,
    pub(crate) predecessor_links: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpanEntry {
    pub kind: SpanKind,
    /// How many positions it takes in the note's stream of terms.
    pub length: u32,
    /// It ends in a question.
    pub asks: bool,
    /// In a digest: what its form adds to its score, in hundredths.
    pub form: i8,
    pub opens_turn: bool,
}

impl Deref for Entry {
    type Target = Details;

    fn deref(&self) -> &Details {
        // These bytes passed the catalog's checksum, so decoding does not fail.
        self.details.get_or_init(|| {
            postcard::from_bytes(&self.bytes()[8 * self.summary.passages as usize..])
                .unwrap_or_default()
        })
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path)
    }
}

/// Whether a file's time will show its next edit. An edit within the same tick of the file
/// system's clock would leave the time unchanged.
pub fn is_settled(changed: SystemTime, now: SystemTime) -> bool {
    changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| {
        let tick = Duration::from_millis(if time.subsec_nanos() > 0 { 25 } else { 2_000 });
        now.duration_since(changed).is_ok_and(|age| age > tick)
    })
}

fn stamp_of(location: &Path, size: u64, changed: SystemTime) -> u64 {
    let nanoseconds =
        changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
    xxh3_64_with_seed(location.as_os_str().as_encoded_bytes(), nanoseconds ^ size.rotate_left(40))
        .max(1)
}

fn traits_of(fields: &Fields) -> Arc<Fields> {
    let is_project = fields.iter().any(|(name, value)| {
        name == "type" && value == "project" || name == "remotes" || name == "root_commits"
    });
    let decides = |(name, _): &&(String, String)| {
        TRAITS.contains(&name.trim_start_matches("agentplane_context."))
            || is_project && name == "id"
    };
    fields.iter().filter(decides).cloned().collect()
}

impl Entry {
    /// A short stand-in for a path.
    pub fn id_of(path: &str) -> u64 {
        xxh3_64(path.as_bytes())
    }

    fn new(file: &File, summary: Summary, keys: &[u64], details: Details) -> Self {
        let details = Details { location: file.source().into(), ..details };
        let summary = Summary { is_pdf: file.extract.is_some(), ..summary };
        let keys: Vec<u8> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
        let bytes = postcard::to_extend(&details, keys).unwrap_or_default();
        let range = 0..bytes.len();
        Self {
            path: file.path.clone(),
            traits: traits_of(&details.fields),
            summary,
            stored: (Arc::new(bytes), range),
            details: OnceLock::new(),
        }
    }

    /// The entry and terms of a file that holds `text`.
    pub(crate) fn analyse(file: &File, text: &str, analyzer: &mut Analyzer) -> (Self, Document) {
        let (path, outline) = (file.path.as_str(), Outline::of(&file.path, text));
        let (note, fields) = (&outline.note, &outline.note.frontmatter);
        let language = Language::of(note, text);
        analyzer.speak(language);
        let mut document = Document::new(Self::id_of(path), text.len());
        let mut spans = Vec::with_capacity(outline.spans.len());
        for (index, span) in outline.spans.iter().enumerate() {
            let length = document.add_body(outline.words(text, span), span.continues, analyzer);
            spans.push(SpanEntry {
                kind: span.kind,
                length,
                form: outline.roles.get(index).map_or(0, |role| role.form),
                opens_turn: !outline.roles.is_empty() && dialogue::is_turn(text, span),
                asks: outline.words(text, span).trim_end().ends_with(['?', '？', '؟']),
            });
        }
        let headings = outline.spans.iter().zip(&spans).filter(|(_, entry)| entry.opens_turn);
        let times =
            headings.map(|(span, _)| rutter_core::date::of_turn(slice(text, span.bytes.clone())));
        let turn_times = times.map(|time| time.map(|time| time.as_second())).collect();
        let (passages, date) = (outline.passages(text), note.date(path));
        let short = |(name, value): (String, String)| {
            (fold(&name), fold(slice(&value, 0..MAX_FIELD_BYTES)))
        };
        let is_exact = fields.text("visibility").is_some_and(|value| fold(&value) == "private");
        let near_mark =
            (note.is_marked_private && !is_exact).then(|| ("visibility".into(), "private".into()));
        let replaced = fields.list("supersedes");
        let details = Details {
            title: outline.title.clone(),
            status: fields.text("status").map(|status| one_line(&status)),
            tags: note.tags.clone(),
            aliases: note.aliases(),
            names: note.names(path),
            fields: fields.flatten().into_iter().map(short).chain(near_mark).collect(),
            citations: Citation::all_in(note, text),
            hash: xxh3_64(text.as_bytes()),
            spans,
            passages: passages.iter().map(|passage| passage.spans.len() as u32).collect(),
            turn_times,
            successor_link: note.successor(text),
            predecessor_links: replaced.iter().map(|link| Link::in_field(link).target).collect(),
            ..Details::default()
        };
        let summary = Summary {
            date: date.map(|date| (date.year(), date.month(), date.day())),
            language,
            length: details.spans.iter().map(|span| span.length).sum(),
            spans: details.spans.len() as u32,
            passages: passages.len() as u32,
            is_superseded: note.is_superseded(),
            is_dropped: details.status.as_ref().is_some_and(|status| fold(status) == "dropped"),
            names_succession: details.successor_link.is_some()
                || !details.predecessor_links.is_empty(),
            is_digest: !outline.roles.is_empty(),
            is_described: fields.text("description").or_else(|| fields.text("summary")).is_some(),
            cites: !details.citations.is_empty(),
            has_paths: details.fields.iter().any(|(name, _)| name == "paths"),
            ..Summary::default()
        };
        let name = path.rsplit_once('.').map_or(path, |(name, _)| name);
        let day = date.map(|date| date.strftime("%-d %B %Y").to_string());
        let about = details
            .aliases
            .iter()
            .cloned()
            .chain(fields.text("description"))
            .chain(day)
            .chain(outline.questions());
        for text in [name.to_owned(), details.title.clone()].into_iter().chain(about) {
            document.add_head(&text, analyzer);
        }
        let forms = vocabulary::Forms::of(path, text);
        for span in &outline.spans {
            let declared = vocabulary::terms(&forms, outline.words(text, span), analyzer);
            declared.iter().for_each(|term| document.add_term(term));
        }
        let keys: Vec<u64> = passages.iter().map(Passage::key).collect();
        (Self::new(file, summary, &keys, details), document)
    }

    pub(crate) fn unreadable(file: &File, problem: String) -> Self {
        let summary = Summary { is_unreadable: true, ..Summary::default() };
        Self::new(file, summary, &[], Details { problem: Some(problem), ..Details::default() })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &(*self.stored.0).as_ref()[self.stored.1.clone()]
    }

    /// Its summary, with how `file` looked to a walk made before `read_at`.
    pub(crate) fn stamped(&self, file: &File, read_at: SystemTime) -> Summary {
        let settled = is_settled(file.changed, read_at) && !self.summary.is_unreadable;
        let stamp = if settled { stamp_of(&file.location, file.size, file.changed) } else { 0 };
        let changed = file.changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Summary { stamp, changed: changed.as_secs() as u32, ..self.summary }
    }

    /// Whether a file of this place, size and time is surely the one that was indexed.
    pub fn is_stamped_as(&self, location: &Path, size: u64, changed: SystemTime) -> bool {
        self.summary.stamp == stamp_of(location, size, changed)
    }

    /// Whether reading `file` again gave what this entry was made from.
    pub(crate) fn was_made_from(&self, file: &File, reading: &Result<String, String>) -> bool {
        self.location == file.source().as_os_str()
            && match reading {
                Ok(text) => self.problem.is_none() && self.hash == xxh3_64(text.as_bytes()),
                Err(problem) => self.problem.as_ref() == Some(problem),
            }
    }

    pub fn date(&self) -> Option<Date> {
        self.summary.date.and_then(|(year, month, day)| Date::new(year, month, day).ok())
    }

    /// Whether a digest has a turn that began within `seconds`. `None` if no turn gives its time.
    pub fn has_turn_in(&self, seconds: &Range<i64>) -> Option<bool> {
        let times = self.summary.is_digest.then(|| self.turn_times.iter().flatten())?;
        times.map(|time| seconds.contains(time)).reduce(|any, this| any || this)
    }

    /// When its file last changed, in seconds since 1970.
    pub fn changed(&self) -> u32 {
        self.summary.changed
    }

    pub fn is_superseded(&self) -> bool {
        self.summary.is_superseded || self.summary.successor.is_some()
    }

    pub fn is_pdf(&self) -> bool {
        self.summary.is_pdf
    }

    pub fn is_dropped(&self) -> bool {
        self.summary.is_dropped
    }

    /// The note's text, unless the file no longer holds what was indexed.
    pub fn text(&self) -> Option<String> {
        let read = if self.is_pdf() { Extract::text_in } else { read_note };
        read(Path::new(&self.location)).ok().filter(|text| self.hash == xxh3_64(text.as_bytes()))
    }

    /// The passages to embed; none if the file has changed.
    pub fn passages(&self) -> Vec<Passage> {
        self.text().map(|text| Outline::of(&self.path, &text).passages(&text)).unwrap_or_default()
    }

    /// By passage; 0 for one that has no vector.
    pub(crate) fn all_keys(&self) -> impl Iterator<Item = u64> {
        self.bytes().as_chunks().0[..self.summary.passages as usize]
            .iter()
            .map(|key| u64::from_le_bytes(*key))
    }

    /// The vector-cache keys of the note's passages.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.all_keys().filter(|&key| key != 0)
    }
}
