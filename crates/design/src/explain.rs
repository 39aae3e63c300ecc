//! The part of `why` that shows what a note rests on: its evidence, its links and its history.

use rutter_context::{Cause, Context, Depth, Error, PLACE, Reply, STRONG, Screen, View};
use rutter_core::finding::Finding;
use rutter_core::reference::Root;
use rutter_core::text::printable;
use rutter_gate::Checker;
use rutter_records::{ReviewState, review};
use rutter_vault::write::Receipt;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// A note's fields, evidence, links and history.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Explanation {
    path: String,
    title: String,
    fields: Map<String, Value>,
    sources: Vec<Source>,
    cited_by: Vec<String>,
    links: Vec<String>,
    backlinks: Vec<String>,
    review: Option<ReviewState>,
    /// Oldest first.
    history: Vec<Event>,
    findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    #[serde(rename = "ref")]
    reference: String,
    /// `fresh`, `moved`, `changed`, `missing` or `unavailable`.
    state: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Event {
    receipt: String,
    time: String,
    actor: String,
    reason: String,
}

impl Explanation {
    pub fn of(cx: &Context<'_>, view: &View, file: &str) -> Result<Self, Error> {
        view.preload();
        let parsed = view
            .note(file)
            .ok_or_else(|| Cause::FileUnreadable.error(format!("{file} is not a note")))?;
        let checker = Checker::new(cx, view, Depth::Thorough);
        let source = |citation: &rutter_core::citation::Citation| {
            Some(Source {
                reference: citation.written.clone(),
                state: checker.evidence.judge(&citation.reference()?).word(),
            })
        };
        let (mut cited_by, mut backlinks) = (Vec::new(), Vec::new());
        for (other, parsed) in view.notes() {
            let mut links = parsed.note.links.iter();
            let link = links.find(|link| checker.links.target(other, link) == Some(file));
            backlinks.extend(link.map(|link| format!("{other}:{}", link.line)));
            let citations = parsed.citations().into_iter();
            let of_it = citations.filter(|one| {
                one.reference()
                    .is_some_and(|cited| cited.root == Root::ThisVault && cited.path == file)
            });
            cited_by
                .extend(of_it.map(|one| {
                    one.row.map_or(other.to_owned(), |id| format!("{other}#fact={id}"))
                }));
        }
        cited_by.dedup();
        let targets = parsed.note.links.iter().filter_map(|link| checker.links.target(file, link));
        let mut links: Vec<String> = targets.map(Into::into).collect();
        links.sort();
        links.dedup();
        let receipts = Receipt::all(&view.vault)
            .into_iter()
            .filter(|receipt| receipt.files.iter().any(|one| one.path == file));
        let event = |Receipt { id, time, actor, reason, .. }| Event {
            receipt: id,
            time: format!("{time:.0}"),
            actor,
            reason,
        };
        Ok(Self {
            title: parsed.note.title(file),
            fields: parsed.note.frontmatter.fields.clone(),
            sources: parsed.citations().iter().filter_map(source).collect(),
            cited_by,
            links,
            backlinks,
            review: review::review_state(view, file, &parsed.text),
            history: receipts.map(event).collect(),
            findings: checker.faults(file),
            path: file.into(),
        })
    }
}

impl Reply for Explanation {
    fn render(&self, screen: &Screen) -> String {
        let field = |(name, value): (&String, &Value)| {
            format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), Into::into))
        };
        let is_shown =
            |(name, _): &(&String, &Value)| *name != "sources" || self.sources.is_empty();
        let source = |one: &Source| [one.state.into(), one.reference.clone()];
        let evidence = screen.table(self.sources.iter().map(source));
        let event =
            |one: &Event| format!("{}  {}  {}: {}", one.time, one.receipt, one.actor, one.reason);
        let finding = |one: &Finding| format!("line {}: {}", one.line, one.message);
        let parts: [(&str, Vec<String>); 8] = [
            ("Fields", self.fields.iter().filter(is_shown).map(field).collect()),
            ("Evidence", evidence.lines().map(Into::into).collect()),
            ("Cited by", self.cited_by.clone()),
            ("Links to", self.links.clone()),
            ("Linked from", self.backlinks.clone()),
            ("Review", self.review.iter().map(|state| state.word().into()).collect()),
            ("History", self.history.iter().map(event).collect()),
            ("Findings", self.findings.iter().map(finding).collect()),
        ];
        let part = |(heading, lines): &(&str, Vec<String>)| {
            format!("\n{}\n  {}\n", screen.paint(STRONG, heading), printable(&lines.join("\n  ")))
        };
        let head = screen.paint(PLACE, &self.path) + " · " + &screen.line(STRONG, &self.title);
        head + &parts.iter().filter(|(_, lines)| !lines.is_empty()).map(part).collect::<String>()
    }
}
