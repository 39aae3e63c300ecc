//! What `consolidate` finds among the notes without a model: duplicates, rules that contradict,
//! clusters without a map, and notes that nothing uses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rutter_context::view::places;
use rutter_context::{Context, Error, Links, ParsedNote, View, kinds, project};
use rutter_core::remarks::Statements;
use rutter_core::text::{count, fold, one_line, slug, without_comments};
use rutter_core::{date, path, remarks};
use rutter_gate::{Gate, Intent, Offered, ProposalKind, mending, notes};
use rutter_records::{Directive, Fields, directives, fields};
use rutter_sessions::{Archive, InjectionKind};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;

use super::{Consolidated, account};

/// At most this many proposals of each kind wait at a time.
pub(super) const AT_A_TIME: usize = 5;
const DUPLICATE: f32 = 0.8;
const SIMILAR: f32 = 0.45;
/// Notes are compared only if they share one of their rarest words.
const RARE_WORDS: usize = 6;
const LARGEST_BUCKET: usize = 30;

pub(super) struct Entry<'a> {
    pub file: &'a str,
    pub parsed: &'a ParsedNote,
    words: BTreeSet<String>,
    pub project: Option<String>,
}

/// The notes of knowledge that still hold, and that the caller may read.
pub(super) struct LiveNotes<'a> {
    view: &'a View,
    pub notes: Vec<Entry<'a>>,
}

/// One change that `consolidate` may propose.
enum Change<'a> {
    Merge { kept: &'a str, other: &'a str },
    Supersede { old: &'a str, new: &'a str },
    Map { tag: &'a str, members: &'a [&'a Entry<'a>] },
    Archive { file: &'a str },
}

impl Change<'_> {
    fn title(&self) -> String {
        match self {
            Self::Merge { kept, other } => format!("Merge {other} into {kept}"),
            Self::Supersede { old, new } => {
                format!("Supersede {old} by {new}, which contradicts it")
            }
            Self::Map { tag, members } => {
                format!("Make a map of the {} on {tag}", count(members.len(), "note"))
            }
            Self::Archive { file } => format!("Archive {file}, which is old and unused"),
        }
    }

    /// The other titles give their own.
    fn reason(&self) -> Option<String> {
        let Self::Merge { kept, other } = self else { return None };
        Some(format!(
            "The two say the same in nearly the same words. {kept} gains what only {other} says, and supersedes it."
        ))
    }

    fn make(&self, view: &mut View) -> Result<(), Error> {
        match *self {
            Self::Merge { kept, other } => merge(view, kept, other),
            Self::Supersede { old, new } => notes::supersede(view, old, new),
            Self::Map { tag, members } => map(view, tag, members, ""),
            Self::Archive { file } => {
                let folder = places::records(&view.vault, "archive", view.vault.is_private(file));
                mending::relocate(view, file, &format!("{folder}/{}", path::file_name(file)))
            }
        }
    }

    fn offer(&self, gate: &Gate<'_>) -> Result<Offered, Error> {
        let title = self.title();
        if gate.has_rejected(&title) {
            return Ok(Offered::Dropped(None));
        }
        let mut view = View::open(gate.cx, &gate.vault)?;
        if let Err(error) = self.make(&mut view) {
            return Ok(Offered::Dropped(Some(format!("{title}: {error}"))));
        }
        let intent = Intent {
            gist: Some(title.clone()),
            reason: self.reason(),
            is_rutters: true,
            ..Intent::new(ProposalKind::Edit, title)
        };
        gate.offer(view, intent)
    }
}

impl<'a> LiveNotes<'a> {
    pub fn of(view: &'a View) -> Self {
        view.preload();
        let vault = &view.vault;
        let is_knowledge = |file: &str| {
            vault.is_in(Role::Notes, file)
                && vault.is_curated(file)
                && path::is_markdown(file)
                && !path::is_template(file)
                && !kinds::is_charter(file)
        };
        let is_live = |(_, parsed): &(&str, &ParsedNote)| {
            directives::is_active(&parsed.note)
                && !kinds::is_record(&parsed.note)
                && !kinds::is_generated(&parsed.note)
                && !kinds::is_map(&parsed.note)
        };
        let entry = |(file, parsed): (&'a str, &'a ParsedNote)| Entry {
            file,
            parsed,
            words: remarks::topic(&without_comments(parsed.body())),
            project: parsed.note.frontmatter.text("project"),
        };
        Self { view, notes: view.notes_where(is_knowledge).filter(is_live).map(entry).collect() }
    }

    /// Pairs of one scope that have many words in common, likest first, the older of each first.
    pub fn similar(&self) -> Vec<(f32, &Entry<'a>, &Entry<'a>)> {
        let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
        self.notes.iter().enumerate().for_each(|(index, note)| {
            note.words.iter().for_each(|word| holders.entry(word).or_default().push(index))
        });
        let mut pairs = BTreeSet::new();
        for (index, note) in self.notes.iter().enumerate() {
            let mut buckets: Vec<&Vec<usize>> = note
                .words
                .iter()
                .map(|word| &holders[word.as_str()])
                .filter(|bucket| (2..=LARGEST_BUCKET).contains(&bucket.len()))
                .collect();
            buckets.sort_by_key(|bucket| bucket.len());
            let others = buckets.into_iter().take(RARE_WORDS).flatten().filter(|it| **it != index);
            pairs.extend(others.map(|other| (index.min(*other), index.max(*other))));
        }
        let scored = |(a, b): (usize, usize)| {
            let mut pair = [&self.notes[a], &self.notes[b]];
            pair.sort_by_key(|note| note.parsed.note.date(note.file));
            let is_one_scope = pair[0].project == pair[1].project
                && self.view.is_private(pair[0].file) == self.view.is_private(pair[1].file);
            Some((remarks::likeness(&pair[0].words, &pair[1].words), pair[0], pair[1]))
                .filter(|(likeness, ..)| is_one_scope && *likeness >= SIMILAR)
        };
        let mut similar: Vec<_> = pairs.into_iter().filter_map(scored).collect();
        similar.sort_by(|a, b| b.0.total_cmp(&a.0));
        similar
    }

    /// Shared words cannot tell a duplicate from a changed claim, so one note must hold every
    /// sentence of the other, in order.
    pub fn are_duplicates(likeness: f32, a: &Entry<'_>, b: &Entry<'_>) -> bool {
        let marks = |note: &Entry<'_>| -> BTreeSet<String> {
            let words = slug(&note.parsed.body().replace("n't", " not"));
            let is_mark = |word: &&str| {
                ["not", "never", "no"].contains(word) || word.contains(|c: char| c.is_ascii_digit())
            };
            words.split('-').filter(is_mark).map(Into::into).collect()
        };
        let is_within = |part: &Entry<'_>, whole: &Entry<'_>| {
            let mut all = sentences(whole.parsed.body()).into_iter();
            sentences(part.parsed.body()).into_iter().all(|one| all.any(|other| other == one))
        };
        let title = |note: &Entry<'_>| {
            Some(note.parsed.note.title(note.file)).filter(|title| title != path::stem(note.file))
        };
        likeness >= DUPLICATE
            && marks(a) == marks(b)
            && (is_within(a, b) || is_within(b, a))
            && !title(a).zip(title(b)).is_some_and(|(a, b)| remarks::are_variants(&a, &b))
    }

    /// The open notes of each tag that has enough of them, unless one note links to most.
    pub fn clusters(&self) -> Vec<(String, Vec<&Entry<'a>>)> {
        let (limits, links) = (self.view.vault.thresholds(), Links::new(self.view));
        let mut by_tag = BTreeMap::<String, Vec<&Entry<'a>>>::new();
        for note in self.notes.iter().filter(|note| !self.view.is_private(note.file)) {
            for tag in &note.parsed.note.tags {
                by_tag.entry(tag.clone()).or_default().push(note);
            }
        }
        let hubs = self.view.notes().filter(|(file, parsed)| {
            !kinds::is_generated(&parsed.note) && self.view.vault.is_curated(file)
        });
        let mut hubs_of: HashMap<&str, HashSet<&str>> = HashMap::new();
        for (hub, parsed) in hubs {
            for target in parsed.note.links.iter().filter_map(|link| links.target(hub, link)) {
                hubs_of.entry(target).or_default().insert(hub);
            }
        }
        let has_hub = |members: &[&Entry<'_>]| {
            let mut listed: HashMap<&str, usize> = HashMap::new();
            let hubs = members.iter().filter_map(|note| hubs_of.get(note.file)).flatten();
            hubs.for_each(|hub| *listed.entry(hub).or_default() += 1);
            listed.into_values().any(|number| 2 * number > members.len())
        };
        // A page that is named after the tag is its map, even if a query or a tool lists the members.
        let names: HashSet<String> =
            self.view.note_paths().map(|file| slug(path::stem(file))).collect();
        let has_page = |tag: &str| {
            ["", "-readme", "-index", "-map", "-moc"]
                .iter()
                .any(|end| names.contains(&(slug(tag) + end)))
        };
        let sizes = limits.smallest_map..=limits.largest_map;
        by_tag.retain(|tag, all| !has_page(tag) && sizes.contains(&all.len()) && !has_hub(all));
        by_tag.into_iter().collect()
    }

    /// Old by their own dates, and neither linked, cited nor recalled on this device.
    fn unused(&self, cx: &Context<'_>) -> Result<Vec<&Entry<'a>>, Error> {
        let is_old = |note: &&Entry<'_>| {
            let changed = ["updated", "modified", "verified"]
                .into_iter()
                .filter_map(|name| date::parse(&note.parsed.note.frontmatter.text(name)?));
            changed.chain(note.parsed.note.date(note.file)).max().is_some_and(|day| {
                (cx.today() - day).get_days() > self.view.vault.thresholds().stale_days
            })
        };
        let mut old: Vec<&Entry<'a>> = self.notes.iter().filter(is_old).collect();
        if old.is_empty() {
            return Ok(old);
        }
        let (links, archive, mut used) = (Links::new(self.view), Archive::of(cx)?, HashSet::new());
        for (file, parsed) in self.view.notes() {
            if !kinds::is_generated(&parsed.note) && !path::is_proposal(file) {
                let linked = parsed.note.links.iter().filter_map(|link| links.target(file, link));
                used.extend(linked.map(String::from));
                used.extend(
                    parsed.citations().iter().filter_map(|one| Some(one.reference()?.path)),
                );
            }
        }
        let given = archive.ids().into_iter().flat_map(|id| archive.usage(&id).injections());
        used.extend(
            given.filter(|one| one.kind == InjectionKind::Recall).filter_map(|one| one.path),
        );
        old.retain(|note| !used.contains(note.file));
        old.sort_by_key(|note| note.parsed.note.date(note.file));
        Ok(old)
    }

    /// `with_model` leaves clusters to a synthesis.
    pub fn propose(
        &self,
        gate: &Gate<'_>,
        with_model: bool,
        reply: &mut Consolidated,
    ) -> Result<(), Error> {
        let (mut merges, mut in_use) = (Vec::new(), HashSet::new());
        for (likeness, a, b) in self.similar() {
            if Self::are_duplicates(likeness, a, b)
                && !in_use.contains(a.file)
                && !in_use.contains(b.file)
            {
                in_use.extend([a.file, b.file]);
                merges.push(Change::Merge { kept: a.file, other: b.file });
            }
        }
        let rules = Directive::all(self.view);

        let rulings = rulings(&self.view.vault, &rules);
        let clusters = if with_model { Vec::new() } else { self.clusters() };
        in_use.extend(clusters.iter().flat_map(|(_, members)| members).map(|member| member.file));
        let maps = clusters.iter().map(|(tag, members)| Change::Map { tag, members }).collect();
        let unused = self.unused(gate.cx)?.into_iter().filter(|note| !in_use.contains(note.file));
        let archivings = unused.map(|note| Change::Archive { file: note.file }).collect();

        for changes in [merges, rulings, maps, archivings] {
            let mut waiting = 0;
            for change in changes {
                waiting += usize::from(reply.note(change.offer(gate)?));
                if waiting == AT_A_TIME {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Of two rules in one scope that say the same, the fuller or older stays; of two that contradict,
/// the newer.
fn rulings<'a>(vault: &Vault, rules: &'a [Directive]) -> Vec<Change<'a>> {
    // Within one day, the receipts tell which came later.
    let receipts = if rules.len() > 1 { Receipt::all(vault) } else { Vec::new() };
    let mut first_written: HashMap<&str, usize> = HashMap::new();
    for (at, receipt) in receipts.iter().enumerate().rev() {
        first_written.extend(receipt.files.iter().map(|file| (file.path.as_str(), at)));
    }
    let age = |rule: &Directive| (rule.created, first_written.get(rule.path.as_str()).copied());
    let mut rules: Vec<&Directive> = rules.iter().collect();
    rules.sort_by_cached_key(|rule| age(rule));
    let (mut scopes, mut changes) = (HashMap::<_, Statements>::new(), Vec::new());
    for (index, &new) in rules.iter().enumerate() {
        let known = scopes.entry((&new.project, new.private, &new.paths)).or_default();
        for at in known.near(&new.opening) {
            let old = rules[at];
            let change = if new.reverses(old) && age(old) < age(new) {
                Change::Supersede { old: &old.path, new: &new.path }
            } else if new.repeats(old) {
                Change::Merge { kept: &old.path, other: &new.path }
            } else if old.repeats(new) {
                Change::Merge { kept: &new.path, other: &old.path }
            } else {
                continue;
            };
            changes.push((at, change));
        }
        known.add(index, &new.opening);
    }
    changes.sort_by_key(|(older, _)| *older);
    changes.into_iter().map(|(_, change)| change).collect()
}

/// `kept` gains what only `other` says, and its sources, tags and names. `other` stays, superseded.
pub(super) fn merge(view: &mut View, kept: &str, other: &str) -> Result<(), Error> {
    let [ours, theirs] = [kept, other]
        .map(|file| fields::text_of(view, file).map(|text| ParsedNote::of(file, text)));
    let (ours, theirs, mut fields) = (ours?, theirs?, Fields::default());
    for name in ["sources", "tags", "aliases"] {
        let (known, more) = (ours.note.frontmatter.list(name), theirs.note.frontmatter.list(name));
        let new: Vec<String> = more.into_iter().filter(|item| !known.contains(item)).collect();
        fields.set(name, (!new.is_empty()).then(|| [known, new].concat()));
    }
    let known: HashSet<String> = sentences(ours.body()).into_iter().collect();
    let body = without_comments(theirs.body());
    let mut text = fields.apply(kept, &ours.text)?;
    for paragraph in body.split("\n\n").map(own_words) {
        if !sentences(&paragraph).iter().all(|sentence| known.contains(sentence)) {
            text = format!("{}\n\n{paragraph}\n", text.trim_end());
        }
    }
    view.put(kept, text)?;
    notes::supersede(view, other, kept)
}

/// The sentences of a note's body, as they are compared.
fn sentences(body: &str) -> Vec<String> {
    let of_paragraph = |paragraph: String| {
        let line = one_line(&paragraph);
        let all = line.split(". ").map(|sentence| fold(sentence.trim_end_matches('.')));
        all.filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>()
    };
    without_comments(body).split("\n\n").map(own_words).flat_map(of_paragraph).collect()
}

/// A paragraph without the headings above it and without footnotes, whose numbers mean something
/// else in another note.
fn own_words(paragraph: &str) -> String {
    let is_heading =
        |line: &&str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let lines =
        paragraph.trim().lines().skip_while(is_heading).filter(|line| !line.starts_with("[^"));
    let text = lines.collect::<Vec<_>>().join("\n");
    let mut pieces = text.split("[^");
    let mut words = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(']').filter(|(number, _)| number.parse::<u32>().is_ok()) {
            Some((_, rest)) => words += rest,
            None => words.extend(["[^", piece]),
        }
    }
    words
}

/// A new map of `members`, below `introduction`.
pub(super) fn map(
    view: &mut View,
    tag: &str,
    members: &[&Entry<'_>],
    introduction: &str,
) -> Result<(), Error> {
    let folder = project::folder(&view.vault, Role::Notes, false);
    let stem = format!("{}-map", path::stem_for(tag));
    let file = places::first_free(&folder, &stem, "md", |file| !view.exists(file));
    let links = Links::new(view);
    let entry = |member: &&Entry<'_>| {
        let mut line = format!("- [[{}]]", mending::wiki_name(&links, &file, member.file, false));
        let description = member.parsed.note.frontmatter.text("description");
        line.extend(description.map(|text| format!(": {}", account::line(&text))));
        line + "\n"
    };
    let entries: String = members.iter().map(entry).collect();
    let (tag, mut fields) = (one_line(tag), Fields::default());
    fields.set("type", Some("map"));
    fields
        .set("description", Some(format!("Where to start among the notes that are tagged {tag}")));
    let text = format!("{}\n# {tag}\n\n{introduction}{entries}", fields.apply(&file, "")?);
    drop(links);
    view.put(&file, text)
}
