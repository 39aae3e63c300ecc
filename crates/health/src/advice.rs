//! `evolve`: where the design no longer fits, from findings, friction and measured use. A piece of
//! advice needs several pieces of evidence, and names them.

use std::collections::{BTreeMap, BTreeSet};

use rutter_context::{
    Context, Cx, Depth, Error, FAINT, Op, PLACE, Publish, Reply, STRONG, Screen, View,
};
use rutter_core::finding::{Code, Finding};
use rutter_core::path;
use rutter_core::text::{count, printable, slug};
use rutter_derive::Dimension::*;
use rutter_derive::{Design, Dimension, library};
use rutter_design::{Drift, FEWEST_NOTES, Request, Reshaped, Usage, reshape};
use rutter_gate::{Checker, check};
use rutter_upkeep::Item;
use rutter_upkeep::rethink::triage;
use rutter_work::queue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_PIECES: usize = 5;
const EVIDENCE_SHOWN: usize = 4;

/// What an observation may be about, the words that show it, and which way the dimension should go.
const FRICTION: [(&str, &[&str], Dimension, isize); 7] = [
    (
        "fields that are a burden",
        &["field", "frontmatter", "schema", "metadata", "yaml"],
        Schema,
        -1,
    ),
    (
        "notes that are hard to find",
        &[
            "cannot-find",
            "could-not-find",
            "can-t-find",
            "couldn-t-find",
            "hard-to-find",
            "get-lost",
        ],
        Navigation,
        1,
    ),
    ("too many proposals", &["too-many-proposals", "noisy", "noise", "unwanted"], Automation, -1),
    (
        "processing that takes too long",
        &["pipeline", "too-many-phases", "too-many-orders", "too-many-steps"],
        Processing,
        -1,
    ),
    (
        "notes that are too small",
        &["fragment", "too-small", "too-short", "too-many-notes"],
        Granularity,
        1,
    ),
    (
        "notes that are too large",
        &["too-long", "too-large", "too-big", "several-subjects"],
        Granularity,
        -1,
    ),
    ("notes that are out of date", &["out-of-date", "outdated", "stale"], Maintenance, -1),
];

/// Say where the vault's design no longer fits its use, or change it
///
/// Alone, it shows the drift between design and use, and advice drawn from findings and
/// observations. Every change is a proposal.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Evolve {
    /// Make a proposal of these pieces of advice, or of all
    #[arg(long, value_name = "N", num_args = 0..)]
    propose: Option<Vec<usize>>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct DesignAdvice {
    /// How many were measured.
    notes: usize,
    drift: Vec<Drift>,
    /// Advice drawn from findings comes first, then that drawn from observations.
    advice: Vec<Piece>,
    /// Whether `upgrade` has something to propose.
    upgrade: bool,
    proposed: Option<Reshaped>,
}

#[derive(Serialize, JsonSchema)]
struct Piece {
    advice: String,
    reason: String,
    /// Paths, or the ids of work orders.
    evidence: Vec<String>,
    /// The argument of `evolve set` that follows this advice.
    set: String,
    /// The built-in note on method that gives the reasons and the limits.
    reading: String,
}

impl Op for Evolve {
    const NAME: &'static str = "evolve";
    type Access = Publish;
    type Reply = DesignAdvice;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<DesignAdvice, Error> {
        let view = View::open(cx, &cx.writable_vault()?)?;
        let (manifest, usage) = (reshape::current(&view)?, Usage::of(&view));
        let advice = advise(cx, &view, &manifest.design, &usage)?;
        let propose = |numbers: Vec<usize>| {
            let piece = |number: &usize| {
                advice.get(number.wrapping_sub(1)).ok_or_else(|| {
                    Error::usage(format!("there is no advice number {number}"))
                        .hint("`rutter evolve` lists it")
                })
            };
            let chosen = if numbers.is_empty() {
                advice.iter().collect()
            } else {
                numbers.iter().map(piece).collect::<Result<Vec<_>, _>>()?
            };
            let since = |piece: &&Piece| format!("{}, since {}", piece.advice, piece.reason);
            let title = chosen.iter().map(since).collect::<Vec<_>>().join("; ");
            let is_cited = |file: &String| chosen.iter().any(|piece| piece.evidence.contains(file));
            let answered =
                triage::pending(&view).into_iter().map(|item| item.path).filter(is_cited).collect();
            let request = Request { title, answered, ..Request::default() };
            reshape::propose(cx, request, |_, _, answers| {
                Ok(chosen.iter().try_for_each(|piece| answers.assign(&piece.set))?)
            })
        };
        Ok(DesignAdvice {
            proposed: self.propose.filter(|_| !advice.is_empty()).map(propose).transpose()?,
            notes: usage.notes.len(),
            drift: usage.drift(&manifest.design),
            upgrade: reshape::is_behind(&manifest),
            advice,
        })
    }
}

/// One step along a dimension, if there is room for one.
fn step(
    design: &Design,
    dimension: Dimension,
    way: isize,
    reason: String,
    evidence: Vec<String>,
) -> Option<Piece> {
    let at = dimension.positions().iter().position(|(value, _)| *value == design.at(dimension))?;
    let (value, effect) = dimension.positions().get(at.checked_add_signed(way)?)?;
    Some(Piece {
        advice: format!("Make {} {value}: {effect}", dimension.name()),
        set: format!("{}={value}", dimension.name()),
        reading: library::reference(dimension.reading()),
        reason,
        evidence,
    })
}

fn advise(
    cx: &Context<'_>,
    view: &View,
    design: &Design,
    usage: &Usage<'_>,
) -> Result<Vec<Piece>, Error> {
    let (checker, limits) = (Checker::new(cx, view, Depth::Glance), view.vault.thresholds());
    let mut findings = check::faults(cx, view)?;
    findings.extend(check::unknown(view, check::advice(&checker))?);
    findings.retain(|finding| !view.vault.is_private(&finding.path));
    let with = |wanted: &dyn Fn(&Finding) -> bool| -> Vec<String> {
        let files = findings.iter().filter(|one| wanted(one)).map(|one| one.path.clone());
        Vec::from_iter(files.collect::<BTreeSet<_>>())
    };
    let (enough, mut pieces) = (limits.recurrences.max(2), Vec::new());
    let mut consider = |dimension, way, least: usize, reason, evidence: Vec<String>| {
        if evidence.len() >= least {
            pieces.extend(step(design, dimension, way, reason, evidence));
        }
    };
    let lacking =
        with(&|one| one.is(Code::SCHEMA_VIOLATION) && one.message.ends_with("is required"));
    let reason = format!("{} notes lack a field that their schema requires", lacking.len());
    consider(Schema, -1, enough, reason, lacking);
    let failed = queue::failed(cx, view)?;
    consider(Processing, -1, enough, format!("{} work orders have failed", failed.len()), failed);
    let crowded = with(&|one| one.is(Code::MAP_SIZE) && one.remedy.starts_with("split"));
    let maps = count(crowded.len(), "map");
    let reason = format!("{maps} with more than {} members", limits.largest_map);
    consider(Navigation, 1, 1, reason, crowded);

    let mut observations = triage::pending(view);
    observations.retain(|item| !view.vault.is_private(&item.path));
    for (subject, cues, dimension, way) in FRICTION {
        let is_about = |item: &&Item| {
            cues.iter().any(|cue| format!("-{}", slug(&item.text)).contains(&format!("-{cue}")))
        };
        let about: Vec<&Item> = observations.iter().filter(is_about).collect();
        let times: usize = about.iter().map(|item| item.weight).sum();
        let paths =
            about.iter().filter(|_| times >= enough).map(|item| item.path.clone()).collect();
        consider(dimension, way, 1, format!("{times} observations speak of {subject}"), paths);
    }
    pieces.extend(new_topics(&checker, usage, limits.smallest_map.max(enough)));
    pieces.extend(own_word(design, usage));

    let mut seen = BTreeSet::new();
    pieces.retain(|piece| {
        let mut answers = design.answers.clone();
        let key = piece.set.split_once('=').map(|(key, _)| key);
        let key = key.filter(|key| !key.ends_with('+')).unwrap_or(&piece.set);
        answers.assign(&piece.set).is_ok()
            && rutter_derive::derive(&answers).is_ok()
            && seen.insert(key.to_owned())
    });
    pieces.truncate(MOST_PIECES);
    Ok(pieces)
}

/// Tags that many notes share which are on no map but the hub.
fn new_topics(checker: &Checker<'_>, usage: &Usage<'_>, least: usize) -> Vec<Piece> {
    let (view, mapped) = (checker.view, check::mapped(checker, false));
    let mut by_tag: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (file, parsed) in usage.notes.iter().filter(|(file, _)| !mapped.contains(file)) {
        for tag in &parsed.note.tags {
            by_tag.entry(tag).or_default().push(file.to_string());
        }
    }
    let names: BTreeSet<String> = view.note_paths().map(|file| slug(path::stem(file))).collect();
    by_tag.retain(|tag, notes| notes.len() >= least && !names.contains(&slug(tag)));
    let mut tags: Vec<_> = by_tag.into_iter().collect();
    tags.sort_by_key(|(_, notes)| std::cmp::Reverse(notes.len()));
    let piece = |(tag, evidence): (&str, Vec<String>)| {
        let (first, rest) = (tag.chars().take(1), tag.replace(['-', '_', '/'], " "));
        let title: String =
            first.flat_map(char::to_uppercase).chain(rest.chars().skip(1)).collect();
        let notes = evidence.len();
        Piece {
            advice: format!("Add a map for {title}"),
            reason: format!("{notes} notes with the tag {tag} are on no map of a subject"),
            set: format!("topics+={title}"),
            reading: library::reference("maps-keep-a-vault-navigable"),
            evidence,
        }
    };
    tags.into_iter().map(piece).collect()
}

/// The type that most notes have, if the design does not know it.
fn own_word(design: &Design, usage: &Usage<'_>) -> Option<Piece> {
    let mut by_type: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (file, parsed) in &usage.notes {
        let kind = parsed.note.frontmatter.word("type").unwrap_or_default();
        by_type.entry(kind).or_default().push(file.to_string());
    }
    let (word, evidence) = by_type.into_iter().find(|(word, notes)| {
        !word.is_empty()
            && slug(word) != design.note_type()
            && notes.len() * 3 > usage.notes.len().max(FEWEST_NOTES) * 2
    })?;
    Some(Piece {
        advice: format!("Call a note \"{word}\""),
        reason: format!("{} of {} notes have that type", evidence.len(), usage.notes.len()),
        set: format!("note={word}"),
        reading: library::reference("use-your-own-words"),
        evidence,
    })
}

impl Reply for DesignAdvice {
    fn render(&self, screen: &Screen) -> String {
        if let Some(proposed) = &self.proposed {
            return proposed.render(screen);
        }
        let mut text = screen.paint(STRONG, "Drift") + "\n";
        for Drift { dimension, designed, measured, evidence } in &self.drift {
            text += &format!(
                "  {} is designed as {designed} and used as {measured}: {evidence}\n",
                dimension.name()
            );
        }
        let (notes, command) = (count(self.notes, "note"), |text| screen.paint(PLACE, text));
        text += &match (self.drift.is_empty(), self.notes < FEWEST_NOTES) {
            (true, true) => format!("  None can be told from {notes}; it takes {FEWEST_NOTES}.\n"),
            (true, false) => format!("  None: the {notes} fit the design.\n"),
            _ => format!("  {} proposes the design that fits.\n", command("rutter evolve reseed")),
        };
        text += &format!("\n{}\n", screen.paint(STRONG, "Advice"));
        for (piece, number) in self.advice.iter().zip(1..) {
            let mut evidence = piece.evidence.clone();
            let more = evidence.split_off(evidence.len().min(EVIDENCE_SHOWN)).len();
            evidence.extend((more > 0).then(|| format!("and {more} more")));
            text += &format!("  {number}. {}\n", printable(&piece.advice));
            for (label, line) in [
                ("Why:", &piece.reason),
                ("Evidence:", &evidence.join(", ")),
                ("Read:", &format!("rutter show {}", piece.reading)),
            ] {
                text += &format!("     {} {}\n", screen.paint(FAINT, label), printable(line));
            }
        }
        if self.advice.is_empty() {
            text +=
                "  None: no finding or observation recurs often enough to change the design for.\n";
        } else {
            let propose = command("rutter evolve --propose N");
            text += &format!("  {propose} proposes one piece, or without a number all.\n");
        }
        if self.upgrade {
            text += &format!(
                "\nThis rutter has newer generated files: {}\n",
                command("rutter upgrade")
            );
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        self.proposed.iter().flat_map(Reply::notices).collect()
    }
}
