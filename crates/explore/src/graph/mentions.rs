//! `graph mentions`: where a note's title or alias is written without a link.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rutter_context::{Cx, Error, FAINT, Op, PLACE, ParsedNote, Read, Reply, Screen, beyond_limit};
use rutter_core::note::BlockKind;
use rutter_core::path;
use rutter_core::text::{Lines, fold, slice};
use rutter_index::search::Query;
use rutter_index::without_markup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NoteGraph, Sources};

const DEFAULT_LIMIT: usize = 30;
const SHORTEST_NAME: usize = 4;
const CONTEXT_CHARS: usize = 160;

/// List the places that name a note without linking to it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mentions {
    /// Only mentions of this note [default: of any, the rarest names first]
    note: Option<String>,
    /// How many to list [default: 30]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// The places that name a note without linking to it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct MentionList {
    mentions: Vec<Listed>,
    /// How many the limit left out.
    more: usize,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    path: String,
    line: u32,
    /// The note that is named.
    note: String,
    name: String,
    text: String,
}

/// The first place in one note that names another, to which it has no link.
pub(super) struct Mention {
    pub from: u32,
    pub to: u32,
    pub line: u32,
    pub name: String,
    /// In how many notes the name stands unlinked. A common word says little.
    pub spread: usize,
}

/// Finds the notes' names in text.
struct Finder {
    names: AhoCorasick,
    /// By pattern: the note of that name.
    owners: Vec<u32>,
    linked: HashSet<(u32, u32)>,
}

impl NoteGraph {
    pub(super) fn mentions(&self) -> Vec<Mention> {
        let parsed = |node| Some((node, self.view.note(&self.node(node).id)?));
        let notes: Vec<(u32, &ParsedNote)> = self.notes().filter_map(parsed).collect();
        let (names, owners): (Vec<String>, Vec<u32>) = self.unshared_names(&notes).unzip();
        let built = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .build(names);
        let Ok(names) = built else { return Vec::new() };
        let written = self.edges.iter().filter(|edge| edge.origin == "written");
        let linked = written.map(|edge| (edge.from, edge.to)).collect();
        let finder = Finder { names, owners, linked };

        let mut all: Vec<Mention> =
            notes.par_iter().flat_map_iter(|&(from, parsed)| finder.within(from, parsed)).collect();
        let mut spreads = vec![0; self.nodes.len()];
        all.iter().for_each(|one| spreads[one.to as usize] += 1);
        all.iter_mut().for_each(|one| one.spread = spreads[one.to as usize]);
        all
    }

    /// Each folded name that only one note has, with that note.
    fn unshared_names(&self, notes: &[(u32, &ParsedNote)]) -> impl Iterator<Item = (String, u32)> {
        let is_telling = |name: &String| {
            name.len() >= SHORTEST_NAME || name.len() > 1 && name.chars().all(char::is_uppercase)
        };
        let mut owners: HashMap<String, Option<u32>> = HashMap::default();
        for &(node, parsed) in notes {
            let stem = path::stem(&self.node(node).id).replace(['-', '_'], " ");
            let mut names = parsed.note.link_names();
            names.push(self.node(node).label.clone());
            names.extend(stem.contains(' ').then_some(stem));
            for name in names.into_iter().filter(is_telling) {
                let owner = owners.entry(fold(&name)).or_insert(Some(node));
                *owner = owner.filter(|&known| known == node);
            }
        }
        owners.into_iter().filter_map(|(name, owner)| Some((name, owner?)))
    }
}

impl Finder {
    fn within(&self, from: u32, ParsedNote { note, text }: &ParsedNote) -> Vec<Mention> {
        let (visible, lines) = (note.visible(text), Lines::new(text));
        let mut found: Vec<Mention> = Vec::new();
        for block in note.blocks.iter().filter(|block| block.kind == BlockKind::Prose) {
            let bytes = lines.range(block.lines);
            let lower = lower_in_place(slice(&visible, bytes.clone()));
            for hit in self.names.find_iter(&lower) {
                let (to, at) = (self.owners[hit.pattern()], bytes.start + hit.start());
                if to != from
                    && !self.linked.contains(&(from, to))
                    && !found.iter().any(|known| known.to == to)
                    && stands_alone(&lower, hit.range())
                    && !note.links.iter().any(|link| link.bytes.contains(&at))
                {
                    let name = slice(&visible, at..at + hit.len()).into();
                    found.push(Mention { from, to, line: lines.line_at(at), name, spread: 0 });
                }
            }
        }
        found
    }
}

/// Lower case with every offset kept: a letter whose lower case has another length stays as it is.
fn lower_in_place(text: &str) -> String {
    let lower = |c: char| c.to_lowercase().next().filter(|low| low.len_utf8() == c.len_utf8());
    text.chars().map(|c| lower(c).unwrap_or(c)).collect()
}

/// Whether these bytes are neither part of a longer word or path, nor inside a code span.
fn stands_alone(text: &str, bytes: Range<usize>) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || "-_/".contains(c) || c.is_lowercase();
    let (before, after) = (slice(text, 0..bytes.start), slice(text, bytes.end..text.len()));
    !before.ends_with(joins) && !after.starts_with(joins) && before.matches('`').count() % 2 == 0
}

impl Op for Mentions {
    const NAME: &'static str = "graph mentions";
    type Access = Read;
    type Reply = MentionList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<MentionList, Error> {
        let graph = NoteGraph::open(cx, &Sources::default())?;
        let (wanted, mut found) =
            (self.note.map(|note| graph.find(cx, &note)).transpose()?, graph.mentions());
        found.retain(|one| wanted.is_none_or(|wanted| one.to == wanted));
        found.sort_by_key(|one| (!one.name.contains(' '), one.spread));
        let more = found.split_off(found.len().min(self.limit.unwrap_or(DEFAULT_LIMIT))).len();
        let listed = |Mention { from, to, line, name, .. }: Mention| {
            let path = graph.node(from).id.clone();
            let words =
                graph.view.note(&path).map(|one| without_markup(Lines::new(&one.text).line(line)));
            let text = Query::of_prose(&name).excerpt(&words.unwrap_or_default(), CONTEXT_CHARS);
            Listed { text, path, line, note: graph.node(to).id.clone(), name }
        };
        Ok(MentionList { mentions: found.into_iter().map(listed).collect(), more })
    }
}

impl Reply for MentionList {
    fn render(&self, screen: &Screen) -> String {
        let entry = |one: &Listed| {
            let text = screen.indent(&screen.paint(FAINT, &format!("  {}", one.text)), "");
            format!(
                "{} names {}\n{text}\n",
                screen.paint(PLACE, &format!("{}:{}", one.path, one.line)),
                screen.paint(PLACE, &one.note)
            )
        };
        self.mentions.iter().map(entry).collect()
    }

    fn notices(&self) -> Vec<String> {
        let none =
            (self.mentions.len() + self.more == 0).then(|| "there is no unlinked mention".into());
        none.into_iter().chain(beyond_limit(self.more)).collect()
    }
}
