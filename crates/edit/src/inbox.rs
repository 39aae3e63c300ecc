//! `inbox` and `reject`: what waits for a person, and turning an item down.

use rutter_context::{
    BAD, CAUTION, Context, Cx, Depth, Error, FAINT, Op, PLACE, ParsedNote, Publish, Read, Reply,
    STRONG, Screen, View,
};
use rutter_core::citation::Citation;
use rutter_core::finding::Drift;
use rutter_core::reference::Reference;
use rutter_core::text::{count, one_line, printable, truncate};
use rutter_evidence::{Evidence, for_display};
use rutter_gate::{
    Entry, FileChange, Gate, Inspection, Outcome, Proposal, ProposalKind, diff, inbox,
};
use rutter_records::ReviewState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// List the proposals that wait for you, or show what one would change
///
/// A proposal is a Markdown file in the vault's inbox, and you may edit it before you accept it.
/// In a repository whose vault you trust, the team's proposals are listed after your own.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Inbox {
    /// Show this one's diff
    id: Option<String>,
}

/// The items of the inbox.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Items {
    /// The folder of the first vault that was looked in.
    vault: String,
    items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    id: String,
    kind: ProposalKind,
    title: String,
    text: String,
    /// Why it is proposed, if its title does not say.
    reason: Option<String>,
    /// It waits in the team's vault.
    team: bool,
    /// The folder of its vault.
    vault: String,
    /// The proposal's own file.
    path: String,
    actor: String,
    created: String,
    project: Option<String>,
    /// For `--seen`.
    hash: String,
    review: Option<ReviewState>,
    /// Why it cannot be accepted as it is. In a list, only whether its file can be read.
    problem: Option<String>,
    /// Only when one item is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<FileChange>>,
    /// The evidence that it would pin in place of other text. Only when one item is shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<Drift>,
    warnings: Vec<String>,
}

impl Op for Inbox {
    const NAME: &'static str = "inbox";
    type Access = Read;
    type Reply = Items;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Items, Error> {
        let vaults = match &self.id {
            Some(id) => vec![inbox::vault_of(cx, id)?],
            None => cx.deciding_vaults()?,
        };
        let mut items = Vec::new();
        for vault in &vaults {
            let team = cx.is_project_vault(vault);
            items.extend(
                self.items(cx, View::open(cx, vault)?)?
                    .into_iter()
                    .map(|item| Item { team, ..item }),
            );
        }
        Ok(Items { vault: vaults[0].root().display().to_string(), items })
    }
}

impl Inbox {
    fn items(&self, cx: &Context<'_>, mut view: View) -> Result<Vec<Item>, Error> {
        Ok(match &self.id {
            None => Proposal::all(&view).iter().map(|entry| Item::of(&view, entry)).collect(),
            Some(id) => {
                let entry = inbox::find(&view, id)?;
                let mut item = Item::of(&view, &entry);
                if let Ok(proposal) = &entry.1 {
                    item.warnings = inbox::review_remarks(&view, proposal);
                    match proposal
                        .stage(&mut view)
                        .and_then(|()| Inspection::of(cx, &view, proposal.kind)?.passed())
                    {
                        Ok(warnings) => item.warnings.extend(warnings),
                        Err(error) => item.problem = Some(error.message),
                    }
                }
                item.evidence = repinned(cx, &view);
                item.files = Some(Outcome::of(&view).files);
                vec![item]
            }
        })
    }
}

/// For each citation that the changes in `view` pin anew, the text that was pinned and the text that
/// would be. A new pin that does not hold is left to the checks.
fn repinned(cx: &Context<'_>, view: &View) -> Vec<Drift> {
    let (evidence, mut drifts) = (Evidence::of(cx, view, Depth::Thorough), Vec::new());
    let references = |note: &ParsedNote| -> Vec<Reference> {
        note.citations().iter().filter_map(Citation::reference).collect()
    };
    for (file, change) in view.changes() {
        let (Some(old), Some(new)) = (change.old_text(), view.note(file)) else { continue };
        let (old, new) = (references(&ParsedNote::of(file, old)), references(new));
        let lacks = |all: &[Reference], one: &Reference| all.iter().all(|it| it.pin != one.pin);
        let mut dropped: Vec<&Reference> = old.iter().filter(|one| lacks(&new, one)).collect();
        for now in new.iter().filter(|one| lacks(&old, one)) {
            let is_quotable = view.vault.is_private(file) || !evidence.is_private(now);
            let at =
                dropped.iter().position(|was| (&was.root, &was.path) == (&now.root, &now.path));
            let Some(was) = at.filter(|_| is_quotable).map(|at| dropped.remove(at)) else {
                continue;
            };
            let Some(text) = evidence.old_text(now) else { continue };
            let (old, new) = for_display(evidence.old_text(was).as_deref(), Some(&text));
            let (reference, now) = (was.to_string(), Some(now.to_string()));
            drifts.push(Drift { reference, row: None, now, old, new });
        }
    }
    drifts
}

impl Item {
    fn of(view: &View, entry: &Entry) -> Self {
        let proposal = entry.1.as_ref().ok();
        let field = |of: fn(&Proposal) -> String| proposal.map(of).unwrap_or_default();
        Self {
            id: inbox::id_of(entry),
            kind: proposal.map_or(ProposalKind::Edit, |one| one.kind),
            title: proposal.map_or(entry.0.clone(), |one| one.title.clone()),
            text: proposal.map(|one| one.summary(view)).unwrap_or_default(),
            reason: proposal.and_then(|one| one.reason.clone()),
            team: false,
            vault: view.vault.root().display().to_string(),
            path: entry.0.clone(),
            actor: field(|one| one.actor.clone()),
            created: field(|one| one.created.clone()),
            project: proposal.and_then(|one| one.project.clone()),
            hash: field(Proposal::hash),
            review: proposal.and_then(|one| inbox::review_of(view, one)),
            problem: entry.1.as_ref().err().map(|error| error.message.clone()),
            files: None,
            evidence: Vec::new(),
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
            self.team.then(|| "for the team".into()),
            review,
        ];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let mut text = format!(
            "{}  {}  {}\n",
            screen.paint(PLACE, &self.id),
            screen.paint(STRONG, &self.title),
            screen.paint(FAINT, &format!("({about})"))
        );
        text.extend(self.reason.iter().map(|reason| screen.line(FAINT, &format!("  {reason}"))));
        match &self.files {
            Some(files) => {
                text += &screen.line(FAINT, &format!("{}, hash {}", self.path, self.hash));
                text += "\n";
                text += &FileChange::render_all(files, true, screen);
                for Drift { now, old, new, .. } in &self.evidence {
                    text += &screen.line(STRONG, &format!("pin {}", now.as_deref().unwrap_or("")));
                    text += &diff::beside(old.as_deref(), new.as_deref(), screen);
                }
            }
            None if one_line(&self.text).trim_end_matches('.') == self.title
                || self.text.is_empty() => {}
            None => {
                let summary = format!("  {}", truncate(&one_line(&self.text), 200));
                text += &(screen.indent(&printable(&summary), "") + "\n");
            }
        }
        text.extend(self.warnings.iter().map(|warning| screen.line(CAUTION, warning)));
        if let Some(problem) = &self.problem {
            text += &screen.line(BAD, &format!("Cannot be accepted: {problem}"));
        }
        text
    }
}

impl Reply for Items {
    fn render(&self, screen: &Screen) -> String {
        let foot = match &self.items[..] {
            [] => "The inbox is empty.\n".into(),
            [Item { files: Some(_), .. }] => String::new(),
            items => {
                let items = count(items.len(), "item");
                screen.line(FAINT, &format!("{items}. `rutter inbox --review` goes through them."))
            }
        };
        self.items.iter().map(|item| item.render(screen)).chain([foot]).collect()
    }
}

/// Turn a proposal down
///
/// The same can be proposed again only with a source that it did not cite. A note that you put in
/// the inbox yourself is moved to ops/rejected/.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reject {
    /// As `rutter inbox` lists it, or the start of it
    id: String,
    /// Told to whoever proposes it again
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Only if the proposal still has this hash, as `rutter inbox ID` printed it
    #[arg(long, value_name = "HASH")]
    seen: Option<String>,
}

impl Op for Reject {
    const NAME: &'static str = "reject";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = inbox::vault_of(cx, &self.id)?;
        let (gate, view) = Gate::begin(cx, &vault)?;
        let entry = inbox::find(&view, &self.id)?;
        entry.1.iter().try_for_each(|proposal| proposal.require_hash(self.seen.as_deref()))?;
        let headline = format!("Rejected {}:", inbox::id_of(&entry));
        Ok(gate.reject(entry, self.reason.as_deref())?.headed(headline))
    }
}
