//! `graph mentions`: where a note's title or alias is written without a link.

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;
use rayon::prelude::*;
use rutter_core::note::BlockKind;
use rutter_core::path;
use rutter_core::text::{Lines, fold, slice};
use rutter_index::search::Query;
use rutter_index::without_markup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Sources, Web};
use crate::context::{Cx, Read};
use crate::operation::{Op, Reply, beyond_limit};
use crate::screen::{FAINT, PLACE};
use crate::{Error, Screen};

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

impl Web {
    pub(super) fn mentions(&self) -> Vec<Mention> {
        let notes: Vec<_> = self
            .notes()
            .filter_map(|node| Some((node, self.view.note(&self.node(node).id)?)))
            .collect();
        let mut owners: HashMap<String, Option<u32>> = HashMap::default();
        for &(node, reading) in &notes {
            let stem = path::stem(&self.node(node).id).replace(['-', '_'], " ");
            let names = reading
                .note
                .link_names()
                .into_iter()
                .chain([self.node(node).label.clone()])
                .chain(stem.contains(' ').then_some(stem));
            for name in names.filter(|name| {
                name.len() >= SHORTEST_NAME
                    || name.len() > 1 && name.chars().all(char::is_uppercase)
            }) {
                owners
                    .entry(fold(&name))
                    .and_modify(|owner| *owner = owner.filter(|&known| known == node))
                    .or_insert(Some(node));
            }
        }
        let names: Vec<(String, u32)> =
            owners.into_iter().filter_map(|(name, owner)| Some((name, owner?))).collect();
        let built = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .build(names.iter().map(|(name, _)| name));
        let Ok(finder) = built else { return Vec::new() };
        let linked: foldhash::HashSet<(u32, u32)> = self
            .edges
            .iter()
            .filter(|edge| edge.origin == "written")
            .map(|edge| (edge.from, edge.to))
            .collect();
        let within = |&(from, reading): &(u32, &crate::view::Reading)| {
            let (text, lines, mut found) = (
                reading.note.visible(&reading.text),
                Lines::new(&reading.text),
                Vec::<Mention>::new(),
            );
            for block in reading.note.blocks.iter().filter(|block| block.kind == BlockKind::Prose) {
                let bytes = lines.range(block.lines);
                // Lower case has other lengths outside ASCII, and offsets must hold.
                let lower: String = slice(&text, bytes.clone())
                    .chars()
                    .map(|c| {
                        c.to_lowercase()
                            .next()
                            .filter(|low| low.len_utf8() == c.len_utf8())
                            .unwrap_or(c)
                    })
                    .collect();
                for hit in finder.find_iter(&lower) {
                    let (to, at) = (names[hit.pattern()].1, bytes.start + hit.start());
                    let (before, after) =
                        (slice(&lower, 0..hit.start()), slice(&lower, hit.end()..lower.len()));
                    let joins = |c: char| {
                        c.is_ascii_alphanumeric() || "-_/".contains(c) || c.is_lowercase()
                    };
                    let is_plain = || {
                        !before.ends_with(joins)
                            && !after.starts_with(joins)
                            && before.matches('`').count() % 2 == 0
                            && !reading.note.links.iter().any(|link| link.bytes.contains(&at))
                    };
                    if to != from
                        && !linked.contains(&(from, to))
                        && !found.iter().any(|known| known.to == to)
                        && is_plain()
                    {
                        found.push(Mention {
                            from,
                            to,
                            line: lines.line_at(at),
                            name: slice(&text, at..at + hit.len()).into(),
                            spread: 0,
                        });
                    }
                }
            }
            found
        };
        let (mut all, mut spreads): (Vec<Mention>, _) =
            (notes.par_iter().flat_map_iter(within).collect(), vec![0; self.nodes.len()]);
        all.iter().for_each(|one| spreads[one.to as usize] += 1);
        all.iter_mut().for_each(|one| one.spread = spreads[one.to as usize]);
        all
    }
}

impl Op for Mentions {
    const NAME: &'static str = "graph mentions";
    type Access = Read;
    type Reply = MentionList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<MentionList, Error> {
        let web = Web::open(cx, &Sources::default())?;
        let (wanted, mut found) =
            (self.note.map(|note| web.find(cx, &note)).transpose()?, web.mentions());
        found.retain(|one| wanted.is_none_or(|wanted| one.to == wanted));
        found.sort_by_key(|one| (!one.name.contains(' '), one.spread));
        let more = found.split_off(found.len().min(self.limit.unwrap_or(DEFAULT_LIMIT))).len();
        let listed = |Mention { from, to, line, name, .. }: Mention| {
            let path = web.node(from).id.clone();
            let words = web
                .view
                .note(&path)
                .map(|reading| without_markup(Lines::new(&reading.text).line(line)))
                .unwrap_or_default();
            Listed {
                text: Query::of_prose(&name).excerpt(&words, CONTEXT_CHARS),
                path,
                line,
                note: web.node(to).id.clone(),
                name,
            }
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
