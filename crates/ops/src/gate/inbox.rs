//! `inbox`: what waits for a person, and what each item would change.

use rutter_core::text::{count, fold, one_line, printable, truncate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::FileChange;
use super::{Inspection, Kind, Outcome, Proposal, pick};
use crate::context::{Context, Cx, Read};
use crate::operation::{Op, Reply};
use crate::screen::{BAD, CAUTION, FAINT, PLACE, STRONG};
use crate::standpoint::Reader;
use crate::view::View;
use crate::work::{self, ReviewState};
use crate::{Error, Screen};

/// List the proposals that wait for you, or show what one would change
///
/// A proposal is a Markdown file in the vault's inbox, and you may edit it before you accept it.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Inbox {
    /// Show this one's diff
    id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Items {
    /// The folder to which paths are relative.
    vault: String,
    items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    id: String,
    kind: Kind,
    title: String,
    text: String,
    /// The proposal's own file.
    path: String,
    actor: String,
    created: String,
    project: Option<String>,
    /// For `accept --seen`.
    hash: String,
    review: Option<ReviewState>,
    /// Why it cannot be accepted as it is. In a list, only whether its file can be read.
    problem: Option<String>,
    /// Only when one item is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<FileChange>>,
    warnings: Vec<String>,
}

type Entry = (String, Result<Proposal, Error>);

/// Without other projects' private ones.
pub(crate) fn visible(cx: &Context<'_>, view: &View) -> Vec<Entry> {
    let reader = Reader::new(cx, &view.vault);
    let fields = |parsed: &Result<Proposal, Error>| {
        parsed
            .iter()
            .filter_map(|one| Some(("project".to_owned(), fold(one.project.as_ref()?))))
            .collect()
    };
    // What was mined in an open project lies in private/ only so that it does not sync yet.
    let is_open = |parsed: &Result<Proposal, Error>| {
        parsed.as_ref().is_ok_and(|one| one.files.iter().all(|file| !view.is_private(&file.path)))
    };
    Proposal::all(view)
        .into_iter()
        .filter(|(file, parsed)| is_open(parsed) || reader.may_read(file, || fields(parsed)))
        .collect()
}

pub(super) fn id_of((file, parsed): &Entry) -> String {
    parsed.as_ref().map_or_else(|_| Proposal::id_at(file), |proposal| proposal.id.clone())
}

pub(crate) fn find(cx: &Context<'_>, view: &View, given: &str) -> Result<Entry, Error> {
    let mut entries = visible(cx, view);
    let ids: Vec<String> = entries.iter().map(id_of).collect();
    let id = pick(
        given,
        ids.iter().map(String::as_str),
        "proposal",
        "`rutter inbox` lists those that wait",
    )?;
    Ok(entries.swap_remove(ids.iter().position(|known| known == id).unwrap_or_default()))
}

impl Op for Inbox {
    const NAME: &'static str = "inbox";
    type Access = Read;
    type Reply = Items;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Items, Error> {
        let mut view = View::open(&cx.vault_of_ours()?)?;
        let items = match &self.id {
            None => visible(cx, &view).iter().map(|entry| Item::of(&view, entry)).collect(),
            Some(id) => {
                let entry = find(cx, &view, id)?;
                let mut item = Item::of(&view, &entry);
                if let Ok(proposal) = &entry.1 {
                    item.warnings = work::review_remarks(&view, proposal);
                    match proposal
                        .stage(&mut view)
                        .and_then(|()| Inspection::of(cx, &view, proposal.kind)?.passed())
                    {
                        Ok(warnings) => item.warnings.extend(warnings),
                        Err(error) => item.problem = Some(error.message),
                    }
                }
                item.files = Some(Outcome::of(&view).files);
                vec![item]
            }
        };
        Ok(Items { vault: view.vault.root().display().to_string(), items })
    }
}

impl Item {
    fn of(view: &View, entry: &Entry) -> Self {
        let proposal = entry.1.as_ref().ok();
        let field = |of: fn(&Proposal) -> String| proposal.map(of).unwrap_or_default();
        Self {
            id: id_of(entry),
            kind: proposal.map_or(Kind::Edit, |one| one.kind),
            title: proposal.map_or(entry.0.clone(), |one| one.title.clone()),
            text: field(Proposal::summary),
            path: entry.0.clone(),
            actor: field(|one| one.actor.clone()),
            created: field(|one| one.created.clone()),
            project: proposal.and_then(|one| one.project.clone()),
            hash: field(Proposal::hash),
            review: proposal.and_then(|one| work::review_of(view, one)),
            problem: entry.1.as_ref().err().map(|error| error.message.clone()),
            files: None,
            warnings: Vec::new(),
        }
    }

    fn render(&self, screen: &Screen) -> String {
        let review = self.review.map(|state| format!("review: {}", state.word()));
        let day = self.created.get(..10).map(Into::into);
        let about = [
            Some(self.kind.name()),
            Some(format!("by {}", self.actor)),
            day,
            self.project.clone(),
            review,
        ];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let mut text = format!(
            "{}  {}  {}\n",
            screen.paint(PLACE, &self.id),
            screen.paint(STRONG, &self.title),
            screen.paint(FAINT, &format!("({about})"))
        );
        match &self.files {
            Some(files) => {
                text += &screen.paint(FAINT, &format!("{}, hash {}", self.path, self.hash));
                text += "\n\n";
                text += &FileChange::render_all(files, true, screen);
            }
            None if one_line(&self.text).trim_end_matches('.') == self.title
                || self.text.is_empty() => {}
            None => {
                text += &format!(
                    "{}\n",
                    screen.indent(
                        &printable(&format!("  {}", truncate(&one_line(&self.text), 200))),
                        ""
                    )
                )
            }
        }
        let warnings = self.warnings.iter().map(|warning| screen.paint(CAUTION, warning) + "\n");
        text.extend(
            warnings.chain(self.problem.iter().map(|problem| {
                screen.paint(BAD, &format!("Cannot be accepted: {problem}")) + "\n"
            })),
        );
        text
    }
}

impl Reply for Items {
    fn render(&self, screen: &Screen) -> String {
        let foot = match &self.items[..] {
            [] => "The inbox is empty.\n".into(),
            [Item { files: Some(_), .. }] => String::new(),
            items => {
                screen.paint(
                    FAINT,
                    &format!(
                        "{}. `rutter inbox --review` goes through them.",
                        count(items.len(), "item")
                    ),
                ) + "\n"
            }
        };
        self.items.iter().map(|item| item.render(screen)).chain([foot]).collect()
    }
}
