//! `page recalled`: what hooks have given to this device's sessions, when and why, and whether it
//! was used.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{Context, Cx, Error, Op, Projects, Read};
use rutter_core::text::{one_line, truncate};
use rutter_sessions::{Archive, Injection, Occasion, Summary, Turn};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::words;
use crate::data::Data;

const PROMPT_CHARS: usize = 200;

/// List what was recalled, newest first
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Log {
    /// How many to list
    limit: usize,
    /// Only what this session was given
    session: Option<String>,
    /// Only what was used, or only what was not
    used: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Recalled {
    items: Vec<Item>,
    /// How many there are, listed or not, and how many of those were used.
    total: usize,
    used: usize,
    /// Each project, the latest first, with a session in whose folder a prompt can be tried. Empty if
    /// the page was started inside a project.
    places: Vec<(String, String)>,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    /// The session that was told, and the item's place in its log.
    session: String,
    at: usize,
    project: Option<String>,
    #[schemars(with = "String")]
    time: Timestamp,
    moment: Option<Occasion>,
    /// The turn during which it was given, if only one can be meant.
    cue: Option<Cue>,
    #[serde(rename = "ref")]
    reference: String,
    /// Absent if its source is gone.
    text: Option<String>,
    /// `text` is what was given, and not the whole source as it is now.
    exact: bool,
    why: Option<String>,
    used: bool,
    muted: bool,
}

#[derive(Serialize, JsonSchema)]
struct Cue {
    turn: u32,
    prompt: String,
}

impl Op for Log {
    const NAME: &'static str = "page recalled";
    type Access = Read;
    type Reply = Data<Recalled>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let (archive, reader) = (Archive::of(cx)?, cx.home_reader());
        archive.catch_up_briefly(cx);
        // A session may have a log and no digest, which alone says whose it is.
        let ids = match &self.session {
            Some(id) if !reader.is_unrestricted() => vec![archive.find(id)?],
            Some(id) => Vec::from_iter(archive.logged_ids().into_iter().find(|it| it == id)),
            None if reader.is_unrestricted() => archive.logged_ids(),
            None => archive.ids(),
        };
        let mut all: Vec<(&str, usize, Injection)> = Vec::new();
        for id in &ids {
            let logged = words::logged(&archive, id).into_iter().enumerate();
            all.extend(
                logged.filter(|(_, one)| is_shown(cx, one)).map(|(at, one)| (&**id, at, one)),
            );
        }
        let (total, used) = (all.len(), all.iter().filter(|(.., one)| one.opened).count());
        all.retain(|(.., one)| self.used.is_none_or(|used| used == one.opened));
        all.sort_by_key(|(.., one)| Reverse(one.time));
        all.truncate(self.limit);

        let projects = cx.home_vault_if_any()?.as_ref().map(Projects::load).unwrap_or_default();
        let mut summaries = archive.summaries();
        summaries.sort_by_key(|summary| Reverse(summary.ended));
        let project_of = |Summary { origin, .. }: &Summary| {
            let page = origin.project.as_ref().and_then(|id| projects.with_id(id));
            page.map(|page| page.title.clone()).or(origin.project_name.clone())
        };
        let (muted, mut turns) = (archive.muted(), HashMap::new());
        let item = |(session, at, one): (&str, usize, Injection)| {
            let words = words::given(cx, session, &one);
            let reference = one.reference.unwrap_or_default();
            let (root, path) = (one.root.unwrap_or_default(), one.path.unwrap_or_default());
            let turns = turns.entry(session.to_owned()).or_insert_with(|| archive.turns(session));
            let is_at_start = matches!(one.moment, Some(Occasion::Start));
            Item {
                session: session.into(),
                at,
                project: summaries.iter().find(|it| it.id == session).and_then(project_of),
                time: one.time,
                moment: one.moment,
                cue: cue(turns, one.time).filter(|_| !is_at_start),
                exact: words.as_ref().is_some_and(|words| words.is_exact),
                text: words.map(|words| words.text),
                why: one.why,
                used: one.opened,
                muted: muted.has_file(&reference, &root, &path),
                reference,
            }
        };
        let items = all.into_iter().map(item).collect();
        let place = |summary: &Summary| {
            let is_here = summary.origin.folder.as_ref().is_some_and(|it| Path::new(it).is_dir());
            Some((project_of(summary).filter(|_| is_here)?, summary.id.clone()))
        };
        let places = summaries.iter().filter(|_| reader.is_unrestricted()).filter_map(place);
        let mut seen = HashSet::new();
        let places = places.filter(|(project, _)| seen.insert(project.clone())).collect();
        Ok(Data(Recalled { items, total, used, places }))
    }
}

fn is_shown(cx: &Context<'_>, injection: &Injection) -> bool {
    let file = injection.root.as_ref().zip(injection.path.as_ref());
    file.is_none_or(|(root, path)| cx.home_reader().may_read_at(&Path::new(root).join(path)))
}

/// A digest gives a turn's time only to the minute, so two turns of that minute leave it open.
fn cue(turns: &[Turn], time: Timestamp) -> Option<Cue> {
    let begun = |turn: &&Turn| turn.time.is_some_and(|began| began <= time);
    let mut earlier = turns.iter().rev().filter(begun);
    let last = earlier.next()?;
    let is_close = time.duration_since(last.time?) < SignedDuration::from_mins(1);
    let is_open = is_close && earlier.next().is_some_and(|other| other.time == last.time);
    let prompt = truncate(&one_line(&last.user), PROMPT_CHARS).into_owned();
    (!is_open).then_some(Cue { turn: last.number, prompt })
}
