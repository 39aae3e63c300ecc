//! Advice on upkeep, for `check --full`: what makes notes hard to find, though nothing is broken.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use rutter_context::{MAP_TYPES, ParsedNote, View, is_map, kinds};
use rutter_core::finding::{Code, Finding};
use rutter_core::note::{LinkStyle, Note};
use rutter_core::path;
use rutter_core::text::{count, fold, slug};
use rutter_records::{Manifest, review};
use rutter_vault::settings::{self, Role};

use super::checker::Checker;
use super::links;

/// A description that takes more of its words than this from the title adds nothing.
const MOST_FROM_TITLE: f32 = 0.7;
const OPS_TYPES: [&str; 3] = ["observation", "tension", "session"];
const KNOWLEDGE_TYPES: [&str; 4] = ["decision", "claim", "insight", "page"];
const QUEUE_FIELDS: [&str; 5] =
    ["current_phase", "completed_phases", "batch", "source_task", "queue_id"];
const ENTRANCES: [&str; 3] = ["readme", "index", "home"];

/// Whether it is a lasting note, which someone should be able to come upon.
pub fn is_knowledge(view: &View, file: &str, note: &Note) -> bool {
    let vault = &view.vault;
    let has_roles = vault.role_of(vault.folder(Role::Notes)).is_some();
    let is_archived = path::parent(file).split('/').any(|name| fold(name).starts_with("archive"));
    (!has_roles || vault.role_of(file) == Some(Role::Notes))
        && path::is_markdown(file)
        && !path::is_template(file)
        && !path::is_proposal(file)
        && !kinds::is_record(note)
        && !kinds::is_generated(note)
        && (!is_archived || is_map(note))
        && !note.is_superseded()
        && !kinds::is_charter(file)
        && !kinds::is_house_rules(path::file_name(file))
        && path::stem(file).parse::<jiff::civil::Date>().is_err()
}

/// The map from which the others are reached.
pub fn is_hub(view: &View, file: &str) -> bool {
    let is_entrance = ENTRANCES.contains(&fold(path::stem(file)).as_str())
        && ["", view.vault.folder(Role::Notes)].contains(&path::parent(file));
    view.note(file).is_some_and(|one| {
        one.note.frontmatter.text("type").is_some_and(|kind| fold(&kind) == "hub")
            || is_entrance && is_map(&one.note)
    })
}

/// The notes that a map links to, or that link to one.
pub fn mapped<'a>(checker: &Checker<'a>, counting_hubs: bool) -> HashSet<&'a str> {
    let view = checker.view;
    let counts = |file: &str| {
        view.note(file).is_some_and(|one| is_map(&one.note))
            && (counting_hubs || !is_hub(view, file))
    };
    let mut mapped = HashSet::new();
    for (file, parsed) in
        view.notes_where(|file| view.vault.is_curated(file) && !path::is_template(file))
    {
        let is_a_map = counts(file);
        for target in parsed.note.links.iter().filter_map(|link| checker.links.target(file, link)) {
            mapped.extend(
                is_a_map.then_some(target).into_iter().chain(counts(target).then_some(file)),
            );
        }
    }
    mapped
}

struct Page<'a> {
    file: &'a str,
    parsed: &'a ParsedNote,
    kind: String,
    targets: HashSet<&'a str>,
    /// A property links to a note, whose backlinks or queries then list this one.
    is_filed: bool,
    miscased: Vec<Finding>,
}

impl<'a> Page<'a> {
    fn of(checker: &Checker<'a>, file: &'a str, parsed: &'a ParsedNote) -> Self {
        let note = &parsed.note;
        let is_raw = checker.view.vault.role_of(file) == Some(Role::Sources);
        let target = |link| Some((link, checker.links.target(file, link)?));
        let links: Vec<_> = note.links.iter().filter_map(target).collect();
        let wikilinks = links.iter().filter(|(link, _)| link.style == LinkStyle::Wiki && !is_raw);
        Self {
            file,
            parsed,
            kind: note.frontmatter.text("type").map(|kind| fold(&kind)).unwrap_or_default(),
            targets: links.iter().map(|(_, found)| *found).collect(),
            is_filed: links.iter().any(|(link, _)| link.bytes.start < note.frontmatter.body_start),
            miscased: wikilinks
                .filter_map(|(link, found)| links::miscased(file, link, found))
                .collect(),
        }
    }

    fn is_map(&self) -> bool {
        MAP_TYPES.contains(&self.kind.as_str())
    }

    /// Whether it is neither a template nor generated.
    fn is_handwritten(&self) -> bool {
        !path::is_template(self.file) && !kinds::is_generated(&self.parsed.note)
    }
}

pub fn advice<'a>(checker: &'a Checker<'a>) -> Vec<Finding> {
    let view = checker.view;
    let notes: Vec<_> =
        view.notes_where(|file| path::is_markdown(file) && !path::is_proposal(file)).collect();
    let pages: Vec<Page<'_>> =
        notes.par_iter().map(|&(file, parsed)| Page::of(checker, file, parsed)).collect();
    let mut findings: Vec<Finding> = pages.iter().flat_map(|page| page.miscased.clone()).collect();
    let health = Health::new(checker, &pages);
    for page in pages.iter().filter(|page| page.is_handwritten()) {
        findings.extend(health.boundary(page));
        if is_knowledge(view, page.file, &page.parsed.note) {
            let found = [health.place(page), health.description(page), health.map_size(page)];
            findings.extend(found.into_iter().flatten());
        }
    }
    findings.extend(review::review_findings(view));
    findings
}

struct Health<'a> {
    checker: &'a Checker<'a>,
    limits: settings::Thresholds,
    linked: HashSet<&'a str>,
    /// For each map, the notes that it links to or that link to it.
    maps: HashMap<&'a str, HashSet<&'a str>>,
    /// The members of all the maps.
    mapped: HashSet<&'a str>,
    has_own_maps: bool,
    expects_descriptions: bool,
    manifest: Option<Manifest>,
}

impl<'a> Health<'a> {
    fn new(checker: &'a Checker<'a>, pages: &[Page<'a>]) -> Self {
        let vault = &checker.view.vault;
        let maps = pages.iter().filter(|page| page.is_map());
        let mut maps: HashMap<_, _> = maps.map(|map| (map.file, map.targets.clone())).collect();
        for page in pages {
            for target in &page.targets {
                maps.entry(*target).and_modify(|members| members.extend([page.file]));
            }
        }
        let lasting = pages.iter().filter(|page| vault.role_of(page.file) != Some(Role::Ops));
        let described =
            pages.iter().filter(|page| page.parsed.note.frontmatter.text("description").is_some());
        Self {
            checker,
            limits: vault.thresholds(),
            manifest: Manifest::if_sound(checker.view),
            linked: lasting.flat_map(|page| page.targets.iter().copied()).collect(),
            mapped: maps.values().flatten().copied().collect(),
            maps,
            has_own_maps: pages.iter().any(|page| page.is_map() && page.is_handwritten()),
            expects_descriptions: vault.settings().is_some()
                || described.count() * 2 > pages.len()
                    && vault.role_of(vault.folder(Role::Notes)).is_none(),
        }
    }

    fn place(&self, page: &Page<'_>) -> Option<Finding> {
        let (note, vault) = (&page.parsed.note, &self.checker.view.vault);
        let is_entrance =
            ENTRANCES.contains(&fold(path::stem(page.file)).as_str()) || page.is_map();
        if is_entrance
            || page.is_filed
            || vault.is_private(page.file) && note.field("epistemic_status").is_some()
        {
            None
        } else if !self.linked.contains(page.file) {
            let remedy = "link it from a map or a related note".into();
            Some(Code::NOTE_ORPHAN.at(page.file, 1, "no note links to it".into(), remedy))
        } else {
            let is_unlisted = self.has_own_maps && !self.mapped.contains(page.file);
            let (message, remedy) = ("it is on no map".into(), "link it from one".into());
            is_unlisted.then(|| Code::MAP_UNLISTED.at(page.file, 1, message, remedy))
        }
    }

    fn description(&self, page: &Page<'_>) -> Option<Finding> {
        let ParsedNote { note, text } = page.parsed;
        let remedy =
            "say in one line what the title does not: why, when it applies, or what follows";
        let line = || note.frontmatter.line_of(text, "description");
        let at = |code: Code, message| code.at(page.file, line(), message, remedy.into());
        let Some(description) = note.frontmatter.text("description") else {
            // In another tool's vault, a file without frontmatter is not meant as a note.
            let is_meant =
                note.frontmatter.body_start > 0 || self.checker.view.vault.settings().is_some();
            return (self.expects_descriptions && is_meant)
                .then(|| at(Code::DESCRIPTION_MISSING, "it has no description".into()));
        };
        let (title, words) = (slug(&note.title(page.file)), slug(&description));
        let repeated =
            words.split('-').filter(|word| title.split('-').any(|known| known == *word)).count();
        let shortest = self.limits.shortest_description;
        if description.len() < shortest {
            let message = format!("its description has fewer than {shortest} characters");
            Some(at(Code::DESCRIPTION_WEAK, message))
        } else {
            let is_echo = repeated as f32 > words.split('-').count() as f32 * MOST_FROM_TITLE;
            is_echo.then(|| {
                at(Code::DESCRIPTION_WEAK, "most words of its description are its title's".into())
            })
        }
    }

    fn map_size(&self, page: &Page<'_>) -> Option<Finding> {
        let members = self.maps.get(page.file)?;
        let is_of_maps =
            members.iter().all(|member| self.maps.contains_key(member)) && !members.is_empty();
        let is_starter =
            self.manifest.as_ref().is_some_and(|manifest| manifest.at(page.file).is_some());
        let remedy = match members.len() {
            size if size > self.limits.largest_map => "split it",
            size if size < self.limits.smallest_map && !is_of_maps && !is_starter => {
                "add to it, or fold it into another map"
            }
            _ => return None,
        };
        let message = format!("this map has {}", count(members.len(), "member"));
        Some(Code::MAP_SIZE.at(page.file, 1, message, remedy.into()))
    }

    /// Whether the user's own notes are called so, as in a journal.
    fn has_reflections(&self) -> bool {
        let view = self.checker.view;
        let is_one = |file| path::is_template(file) && path::stem(file).starts_with("reflection");
        view.note_paths().any(is_one) || view.vault.folder(Role::Notes).starts_with("reflection")
    }

    /// Identity, knowledge and the state of work each have a folder.
    fn boundary(&self, page: &Page<'_>) -> Option<Finding> {
        let (vault, ParsedNote { note, text }) = (&self.checker.view.vault, page.parsed);
        let (role, kind) = (vault.role_of(page.file)?, page.kind.as_str());
        let queue_field =
            QUEUE_FIELDS.into_iter().find(|name| note.frontmatter.get(name).is_some());
        let is_topic = |link: &String| {
            let map =
                self.checker.links.target(page.file, &rutter_core::note::Link::in_field(link));
            map.is_some_and(|map| vault.role_of(map) == Some(Role::Notes))
        };
        let (field, what, home) = match (role, queue_field) {
            (Role::Notes | Role::Identity, Some(field)) => {
                (field, "the state of a queue", Role::Ops)
            }
            (Role::Notes | Role::Identity, _)
                if OPS_TYPES.contains(&kind) && note.frontmatter.get("observed").is_some()
                    || kind == "session" && role != Role::Ops =>
            {
                ("type", "a record of work", Role::Ops)
            }
            (Role::Notes, _)
                if matches!(kind, "identity" | "goals")
                    || kind == "reflection" && !self.has_reflections() =>
            {
                ("type", "about the agent itself", Role::Identity)
            }
            (Role::Identity, _) if note.frontmatter.list("topics").iter().any(is_topic) => {
                ("topics", "knowledge of a subject", Role::Notes)
            }
            (Role::Ops | Role::Identity, _) if KNOWLEDGE_TYPES.contains(&kind) => {
                ("type", "lasting knowledge", Role::Notes)
            }
            _ => return None,
        };
        let message =
            format!("its `{field}` shows it to be {what}, but it lies in {}/", vault.folder(role));
        let remedy = format!("keep that in {}/", vault.folder(home));
        let line = note.frontmatter.line_of(text, field);
        Some(Code::BOUNDARY_CROSSED.at(page.file, line, message, remedy))
    }
}
