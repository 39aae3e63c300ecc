//! What each session holds that may be worth keeping. It is stored beside the digest, which is read
//! again only when it has grown.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rutter_context::{Context, Error, Projects, Unit, View, state};
use rutter_core::remarks::{Statement, Statements};
use rutter_core::text::count;
use rutter_records::Directive;
use rutter_sessions::{Archive, InjectionKind, Summary};
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::find::{Find, FindKind};
use super::reading;

/// Raised when sessions are judged differently, so that what is not yet settled is judged again.
const EDITION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stored {
    #[serde(default)]
    edition: u32,
    entries: usize,
    turns: u32,
    pub finds: Vec<Find>,
}

/// What was found in one session, or in one of a host's memory folders.
pub(super) struct FindList {
    pub file: std::path::PathBuf,
    pub session: Option<String>,
    pub project: Option<String>,
    pub private: bool,
    pub stored: Stored,
}

impl FindList {
    pub fn save(&self) -> Result<(), Error> {
        state::write_unflushed(&self.file, &self.stored)
    }

    pub fn of(archive: &Archive, projects: &Projects, summary: &Summary) -> Self {
        let (file, origin) = (archive.mined_file(&summary.id), &summary.origin);
        let private = archive.is_private_at(origin);
        let page = origin.project.as_ref().and_then(|id| projects.with_id(id));
        let page = page.or_else(|| {
            projects.pages().find(|page| {
                origin.remotes.first().is_some_and(|remote| page.remotes.contains(remote))
            })
        });
        let name = page.map(|page| projects.name_of(page).to_owned());
        Self {
            stored: state::load(&file).ok().flatten().unwrap_or_default(),
            file,
            session: Some(summary.id.clone()),
            project: name.or(origin.remotes.first().cloned()).or(origin.project_name.clone()),
            private: private || page.is_some_and(|page| page.private),
        }
    }
}

/// Every session of this device, oldest first, read again if it has grown.
pub(super) fn of_sessions(cx: &Context<'_>, vault: &Vault) -> Result<Vec<FindList>, Error> {
    let (archive, projects) = (Archive::of(cx)?, Projects::load(vault));
    let mut summaries = archive.summaries();
    // The machine on which a session ran has proposed what it holds.
    summaries.retain(|summary| summary.machine.is_none());
    summaries.sort_by_key(|summary| summary.ended);
    let mut lists = Vec::new();
    for summary in &summaries {
        let mut list = FindList::of(&archive, &projects, summary);
        let Summary { id, entries, turns, .. } = summary;
        if (list.stored.edition, list.stored.entries) != (EDITION, *entries) {
            let finds = reading::finds(id, &archive.turns(id), list.stored.finds);
            list.stored = Stored { edition: EDITION, entries: *entries, turns: *turns, finds };
            list.save()?;
            cx.environment.report(
                "Reading sessions",
                Unit::Items,
                lists.len() + 1,
                summaries.len(),
            );
        }
        lists.push(list);
    }
    Ok(lists)
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ignored {
    pub path: String,
    /// The turns in which the user had to say it again.
    pub turns: Vec<String>,
}

impl Ignored {
    pub fn describe(&self) -> String {
        let last = self.turns.last().map(String::as_str).unwrap_or_default();
        format!(
            "{} is not working: the agent was given it, and was corrected again {} (last in {last})",
            self.path,
            count(self.turns.len(), "time")
        )
    }
}

/// An edit of the directive's words starts the count again, once `updated` says when.
pub(crate) fn ignored_directives(cx: &Context<'_>, view: &View) -> Result<Vec<Ignored>, Error> {
    let (archive, directives) = (Archive::of(cx)?, Directive::all(view));
    let mut turns: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    let sessions = if directives.is_empty() { Vec::new() } else { of_sessions(cx, &view.vault)? };
    let mut known = Statements::default();
    directives.iter().enumerate().for_each(|(at, directive)| known.add(at, &directive.opening));
    for FindList { session, stored, .. } in &sessions {
        let given = OnceCell::new();
        let rules = stored
            .finds
            .iter()
            .filter(|find| matches!(find.kind, FindKind::Correction | FindKind::Preference));
        for (find, session) in rules.zip(session.iter().cycle()) {
            let said = Statement::read(&find.words);
            let near = known.near(&said).into_iter().map(|at| &directives[at]);
            for directive in near.filter(|directive| said.repeats(&directive.opening)) {
                let given = given.get_or_init(|| archive.usage(session).injections());
                let updated = view.note(&directive.path).and_then(|parsed| {
                    rutter_core::date::parse(&parsed.note.frontmatter.text("updated")?)
                });
                let was_given = given.iter().any(|one| {
                    let day = one.time.to_zoned_datetime(jiff::tz::TimeZone::system()).date();
                    one.kind == InjectionKind::Directive
                        && one.reference.as_ref() == Some(&directive.path)
                        && find.time.is_none_or(|said| one.time.duration_since(said).as_secs() < 60)
                        && updated.is_none_or(|updated| day > updated)
                });
                turns
                    .entry(&directive.path)
                    .or_default()
                    .extend(was_given.then(|| format!("session:{session}#turn={}", find.turn)));
            }
        }
    }
    Ok(turns
        .into_iter()
        .filter(|(_, turns)| !turns.is_empty())
        .map(|(path, turns)| Ignored { path: path.into(), turns })
        .collect())
}
