//! A packet: all that an agent is given to answer an order, as JSON or as Markdown.

use std::collections::BTreeMap;

use rutter_context::{Entity, Reply, Screen};
use rutter_core::citation::PIN_MARK;
use rutter_core::prompt::Prompt;
use rutter_core::secrets::Redacted;
use rutter_core::text::one_line;
use rutter_records::OrderKind;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

const PROPOSED: &str =
    "Entities that other results propose: to use one, define it again with the same id and label";
const STALE: &str = "Claims that rested on text which has changed\n\nThey will be taken off these \
    pages. Give each page again under `pages`, with a `title` and `description` that hold now, and \
    whatever the spans below support. If none of a page holds, set its `epistemic_status` to superseded.";
const STAYING: &str = "Claims that stay on those pages\n\nIf one no longer holds either, put some of \
    its words in the page's `withdraw` list.";

/// All that an agent is given to answer an order.
#[derive(Default, Serialize, JsonSchema)]
pub struct Packet {
    pub id: String,
    pub kind: OrderKind,
    pub title: Redacted,
    /// What to do. `ops/prompts/KIND.md` in the vault replaces it.
    pub prompt: Redacted,
    /// The form of the result, and what is checked.
    pub rules: String,
    /// The result's JSON Schema.
    pub schema: Value,
    pub spans: Vec<Span>,
    pub related: Vec<Related>,
    /// Known entities that the spans name.
    pub entities: Vec<Entity>,
    /// Entities of results that are not accepted yet.
    pub proposed_entities: Vec<Entity>,
    /// Folders of pages, and how many each holds.
    pub families: BTreeMap<String, usize>,
    /// For each page, the claims that rested on text which has changed.
    pub stale: BTreeMap<String, Vec<Redacted>>,
    /// For each of those pages, the claims that stay.
    pub staying: BTreeMap<String, Vec<Redacted>>,
    pub stale_facts: Vec<Redacted>,
    /// Further material, under headings.
    pub context: Vec<(&'static str, Vec<Redacted>)>,
    /// The command that answers it.
    pub submit: String,
}

/// A piece of the material, which a result cites by its id.
#[derive(Serialize, JsonSchema)]
pub struct Span {
    pub id: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub text: Redacted,
}

/// A note that the result may link to or add to.
#[derive(Serialize, JsonSchema)]
pub struct Related {
    pub path: String,
    pub title: Redacted,
    pub description: Option<Redacted>,
}

impl Packet {
    pub fn of<T: JsonSchema>(
        prompt: impl Into<String>,
        rules: impl Into<String>,
        spans: Vec<Span>,
    ) -> Self {
        Self {
            prompt: prompt.into().into(),
            rules: rules.into(),
            schema: schemars::schema_for!(T).to_value(),
            spans,
            ..Self::default()
        }
    }
}

/// A line that rutter words, and under it the quotations that it introduces.
type Item = (Option<String>, Vec<Redacted>);

impl Packet {
    /// Markdown, in which all that others wrote stands in quotations.
    pub fn to_prompt(&self) -> Prompt {
        let head =
            format!("# Work order {}: {}\n\n{}\n", self.id, one_line(&self.title), self.prompt);
        let mut prompt = Prompt::default().lines(&head.into());
        for (heading, items) in self.sections().into_iter().filter(|(_, items)| !items.is_empty()) {
            prompt = prompt.instruct("\n## ").instruct(heading).instruct("\n");
            for (label, quotations) in items {
                let label = label.map(|label| label + "\n").unwrap_or_default();
                prompt = quotations
                    .iter()
                    .fold(prompt.instruct("\n").lines(&label.into()), Prompt::quote);
            }
        }
        prompt
    }

    fn sections(&self) -> Vec<(&'static str, Vec<Item>)> {
        let said = |line: &str| vec![(Some(line.trim().to_owned()), Vec::new())];
        let quoted =
            |lines: Vec<Redacted>| Vec::from_iter((!lines.is_empty()).then_some((None, lines)));
        let entities = |all: &[Entity]| {
            let line = |Entity { id, label, kind, aliases, .. }: &Entity| {
                let also = aliases.first().map(|_| format!("; also {}", aliases.join(", ")));
                format!("- {id}: {label} ({kind}{})", also.unwrap_or_default()).into()
            };
            quoted(all.iter().map(line).collect())
        };
        let related = |Related { path, title, description }: &Related| {
            let more = description.as_ref().map(|text| format!(". {text}"));
            format!("- {path}: {title}{}", more.unwrap_or_default()).into()
        };
        let by_page = |pages: &BTreeMap<String, Vec<Redacted>>| {
            let filled = pages.iter().filter(|(_, claims)| !claims.is_empty());
            filled.map(|(page, claims)| (Some(one_line(page)), claims.clone())).collect()
        };
        let span = |Span { id, reference, text }: &Span| {
            let place = reference.split(PIN_MARK).next().unwrap_or_default();
            (Some(one_line(&format!("[{id}] {place}"))), vec![text.clone()])
        };
        let folder = |(folder, pages)| format!("- {folder}/ ({pages})").into();
        use OrderKind::{Create, Enrich, Extract, Learn, Reweave};
        let is_source = matches!(self.kind, Learn | Extract | Create | Enrich | Reweave);
        let how = match self.submit.as_str() {
            "" => "Reply with the JSON object and nothing else. You need no tool.".into(),
            command => format!(
                "Save the JSON outside the vault, and run:\n\n    {command}\n\nA refusal lists every fault. Mend them and submit again."
            ),
        };
        let mut sections = vec![
            ("The result", said(&self.rules)),
            ("Folders of pages", quoted(self.families.iter().map(folder).collect())),
            ("Notes that may be related", quoted(self.related.iter().map(related).collect())),
            ("Known entities that the source names", entities(&self.entities)),
            (PROPOSED, entities(&self.proposed_entities)),
            (STALE, by_page(&self.stale)),
            (STAYING, by_page(&self.staying)),
            ("Facts that will be marked superseded", quoted(self.stale_facts.clone())),
            (
                if is_source { "The source" } else { "The material" },
                self.spans.iter().map(span).collect(),
            ),
        ];
        sections
            .extend(self.context.iter().map(|(heading, lines)| (*heading, quoted(lines.clone()))));
        sections.push(("To answer", said(&how)));
        sections
    }
}

impl Reply for Packet {
    fn render(&self, _: &Screen) -> String {
        self.to_prompt().text().into()
    }
}
