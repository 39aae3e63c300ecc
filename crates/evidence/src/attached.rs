//! The notes that are attached to code: by a citation, by a directive's `paths`, or by naming it.

use std::path::Path;

use rutter_context::{
    CAUTION, Context, Depth, Error, FAINT, PLACE, ParsedNote, Screen, TIMEOUT, kinds,
};
use rutter_core::citation::Citation;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{LineSpan, fold, one_line, truncate};
use rutter_corpus::sources::numbered;
use rutter_corpus::{IndexWait, Refreshed, SearchSources};
use rutter_index::Entry;
use rutter_index::search::{Limit, Query, Ranking};
use rutter_records::directives;
use rutter_vault::settings::Patterns;
use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::{Evidence, EvidenceState, Verdict};

const GIST_CHARS: usize = 240;
const MENTIONS_PER_NAME: usize = 4;

/// Some code: a whole file, or a definition in it.
pub struct Target {
    pub path: String,
    pub symbol: Option<(String, LineSpan)>,
}

/// A note that is about some code.
#[derive(Serialize, JsonSchema)]
pub struct Attached {
    /// The note, as `show` takes it.
    #[serde(rename = "ref")]
    pub reference: String,
    pub title: String,
    /// Its `modality`, else its `type`.
    kind: Option<String>,
    /// `cites`, `governs` or `mentions`.
    relation: &'static str,
    /// The code that it cites, governs or mentions.
    pub code: String,
    pub evidence: EvidenceState,
    pub text: String,
    /// The citation by which it is attached, if it is.
    #[serde(skip)]
    pub citation: Option<Citation>,
    /// The folder of the note's vault, and its path there.
    #[serde(skip)]
    pub place: (String, String),
}

/// Finds the notes that are about the code of one repository.
pub struct Memory<'a> {
    cx: &'a Context<'a>,
    root: &'a Path,
    sources: &'a SearchSources,
    folders: Vec<Refreshed>,

    depth: Depth,
}

impl<'a> Memory<'a> {
    /// For the repository at `root`. A hook gives [`Depth::Glance`], and then waits for nothing.
    pub fn open(
        cx: &'a Context<'a>,
        sources: &'a SearchSources,
        root: &'a Path,
        depth: Depth,
    ) -> Result<Self, Error> {
        let wait =
            if depth == Depth::Glance { IndexWait::Hurried } else { IndexWait::Patient(TIMEOUT) };
        Ok(Self { cx, root, sources, folders: sources.refresh(cx, wait)?, depth })
    }

    /// Whether a note may be shown here: it is this project's or global, or it syncs and cites this code.
    fn may_use(&self, folder_id: usize, entry: &Entry, cites_it: bool) -> bool {
        let Some(vault) = &self.sources.folders[folder_id].vault else { return true };

        let is_open = !vault.is_private(&entry.path)
            && (cites_it || kinds::owners(&entry.path, &entry.fields).is_empty());
        self.sources.is_curated(folder_id, &entry.path)
            && !entry.is_superseded()
            && !kinds::is_withheld(vault, &entry.path, &entry.fields)
            && (is_open
                || vault.root().starts_with(self.root)
                || self.cx.reader(vault).scope().concerns(vault, &entry.path, &entry.fields))
    }

    fn attached(
        &self,
        folder_id: usize,
        entry: &Entry,
        relation: &'static str,
        code: String,
    ) -> Attached {
        let field = |name| kinds::values(&entry.fields, name).next().cloned();
        let parsed = entry.text().map(|text| ParsedNote::of(&entry.path, text));
        let gist = parsed.and_then(|parsed| {
            directives::opening(&parsed).or(parsed.note.frontmatter.text("description"))
        });
        let indexed = &self.sources.folders[folder_id];
        Attached {
            reference: format!("{}{}", indexed.root, entry.path),
            title: entry.title.clone(),
            kind: field("modality").or(field("type")),
            relation,
            code,
            evidence: EvidenceState::None,
            citation: None,
            text: truncate(&one_line(&gist.unwrap_or_default()), GIST_CHARS).into_owned(),
            place: (indexed.folder.to_string_lossy().into_owned(), entry.path.clone()),
        }
    }

    /// The notes and rows that cite any of `targets`.
    pub fn citing(&self, targets: &[Target]) -> Vec<Attached> {
        let mut found: Vec<Attached> = Vec::new();
        for one in self.citations(targets) {
            match found.iter_mut().find(|known| known.reference == one.reference) {
                Some(known) if known.evidence < one.evidence => *known = one,
                Some(_) => {}
                None => found.push(one),
            }
        }
        found
    }

    /// The same, once for each citation.
    pub fn citations(&self, targets: &[Target]) -> Vec<Attached> {
        let mut found = Vec::new();
        for (number, (indexed, fresh)) in self.sources.folders.iter().zip(&self.folders).enumerate()
        {
            let Some(vault) = &indexed.vault else { continue };
            let evidence = Evidence::new(self.cx, vault, self.depth);
            for entry in fresh.citing() {
                for citation in &entry.citations {
                    let aimed = self.aims_at(&evidence, citation, targets);
                    let Some((cited, state)) = aimed.filter(|_| self.may_use(number, entry, true))
                    else {
                        continue;
                    };
                    let mut one = self.attached(number, entry, "cites", cited);
                    (one.evidence, one.citation) = (state, Some(citation.clone()));
                    if let Some(id) = &citation.row {
                        let text = entry.text().unwrap_or_default();
                        let row = rutter_core::row::parse(&text)
                            .flatten()
                            .find(|row| row.line == citation.line);
                        one.reference += &format!("#fact={id}");
                        one.title =
                            one_line(&row.map(|row| row.words().join(" ")).unwrap_or_default());
                        one.text.clear();
                    }
                    found.push(one);
                }
            }
        }
        found
    }

    /// Where the cited code is now, and its state, if that is within `targets`.
    fn aims_at(
        &self,
        evidence: &Evidence<'_>,
        citation: &Citation,
        targets: &[Target],
    ) -> Option<(String, EvidenceState)> {
        let written = citation.reference().filter(|one| one.root != Root::Session)?;
        let may_have_moved_to = |target: &Target| match (&written.part, &target.symbol) {
            (Part::Symbol(name), Some((symbol, _))) => is_called(symbol, name),
            (part, _) => {
                matches!(part, Part::Symbol(_))
                    && self.depth == Depth::Thorough
                    && target.symbol.is_none()
            }
        };
        // Finding a checkout runs git, so names are compared first.
        targets.iter().find(|target| {
            Path::new(&target.path).ends_with(&written.path) || may_have_moved_to(target)
        })?;
        let verdict = evidence.judge(&written);
        let now = if let Verdict::Moved(now) = &verdict { now } else { &written };
        let location = evidence.location(&now.root, &now.path)?;
        let lines = evidence.file(&now.root, &now.path).and_then(|cited| cited.lines_of(&now.part));
        let overlaps = |target: &Target| {
            target.symbol.as_ref().is_none_or(|(_, span)| {
                lines.is_some_and(|lines| lines.start <= span.end && span.start <= lines.end)
            })
        };
        let target = targets
            .iter()
            .find(|target| self.root.join(&target.path) == location && overlaps(target))?;
        let (path, part) = (target.path.clone(), now.part.clone());
        let cited = Reference { root: Root::ThisVault, path, part, pin: None };
        Some((cited.to_string(), verdict.state()))
    }

    /// The notes whose `paths` cover any of `targets`.
    pub fn governing(&self, targets: &[Target]) -> Vec<Attached> {
        let notes = numbered(&self.folders, Refreshed::with_paths);
        let governs = |(folder_id, entry): (usize, &Entry)| {
            let globs: Vec<String> = kinds::values(&entry.fields, "paths").cloned().collect();
            let patterns = Patterns::new(&globs).ok()?;
            let target = targets.iter().find(|target| patterns.matches(&fold(&target.path)))?;
            let is_active = entry.status.as_deref().is_none_or(directives::is_active_status);
            (is_active && self.may_use(folder_id, entry, false))
                .then(|| self.attached(folder_id, entry, "governs", target.path.clone()))
        };
        notes.filter_map(governs).collect()
    }

    /// The notes that hold a target's path, or its name if that is no ordinary word.
    pub fn mentioning(&self, targets: &[Target]) -> Result<Vec<Attached>, Error> {
        let is_telling = |name: &&str| {
            name.trim_matches('_').contains('_')
                || name.chars().skip(1).any(char::is_uppercase)
                    && name.chars().any(char::is_lowercase)
        };
        let mut names: Vec<&str> = Vec::new();
        for target in targets {
            match &target.symbol {
                Some((name, _)) => {
                    let last = name.rsplit('.').next().filter(is_telling);
                    names.extend(last.or(name.contains('.').then_some(name)));
                }
                None => names.push(&target.path),
            }
        }
        let mut found = Vec::new();
        for name in names {
            let mut query = Query::parse(&format!("\"{}\"", name.replace('"', "")));
            let (corpus, _) =
                Refreshed::corpus(&self.folders, |_, entry| !entry.is_pdf()).narrow(&mut query)?;
            let hits = Ranking::new(&corpus, &query, None, Limit::Notes(4 * MENTIONS_PER_NAME))?
                .cite(None)?;
            // The phrase also matches "retry delay" for `retry_delay`.
            let is_spelt_so = |text: &str| text.replace("::", ".").contains(name);
            let hits = hits.into_iter().filter(|hit| {
                is_spelt_so(&hit.text)
                    && !hit.text.contains(rutter_core::citation::PIN_MARK)
                    && self.may_use(hit.source, hit.entry, false)
            });
            found.extend(hits.take(MENTIONS_PER_NAME).map(|hit| {
                let mut one = self.attached(hit.source, hit.entry, "mentions", name.into());
                let note = Reference::of_file(&one.reference);
                one.reference = Reference { part: Part::Lines(hit.lines), ..note }.to_string();
                Attached { text: query.excerpt(&one_line(&hit.text), GIST_CHARS), ..one }
            }));
        }
        Ok(found)
    }

    /// Each note once, under its strongest relation.
    pub fn about(&self, targets: &[Target]) -> Result<Vec<Attached>, Error> {
        let mut found = self.citing(targets);
        for one in self.governing(targets).into_iter().chain(self.mentioning(targets)?) {
            if !found.iter().any(|known| known.place == one.place) {
                found.push(one);
            }
        }
        Ok(found)
    }
}

impl Attached {
    /// A note whose evidence has changed is named, and not quoted.
    pub fn lines(&self, screen: &Screen) -> String {
        let kind = self.kind.as_ref().map(|kind| format!("{kind}; ")).unwrap_or_default();
        let about = screen.paint(FAINT, &format!("({kind}{} {})", self.relation, self.code));
        let place = screen.paint(PLACE, &self.reference);
        if self.evidence.is_stale() {
            let warning = "That code has changed since, so the note may no longer be true.";
            return format!("- {place} {about}\n  {}", screen.line(CAUTION, warning));
        }
        let adds_nothing = self.text.is_empty() || self.text.trim_end_matches('.') == self.title;
        let text = if adds_nothing { String::new() } else { format!("  > {}\n", self.text) };
        format!("- {place}: {} {about}\n{text}", one_line(&self.title))
    }
}

/// Whether `name` is `ending`, or ends in it after a dot.
pub fn is_called(name: &str, ending: &str) -> bool {
    name.strip_suffix(ending).is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
}
