//! A packet: all that an agent is given to answer an order, as JSON or as Markdown.

use std::collections::BTreeMap;

use rutter_context::{Entity, Reply, Screen};
use rutter_core::secrets;
use rutter_core::text::printable;
use rutter_records::{OrderKind, Span};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Default, Serialize, JsonSchema)]
pub struct Packet {
    pub id: String,
    pub kind: OrderKind,
    pub title: String,
    /// What to do. `ops/prompts/KIND.md` in the vault replaces it.
    pub prompt: String,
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
    pub stale: BTreeMap<String, Vec<String>>,
    /// For each of those pages, the claims that stay.
    pub staying: BTreeMap<String, Vec<String>>,
    pub stale_facts: Vec<String>,
    /// Further material, under headings.
    pub context: Vec<(String, Vec<String>)>,
    /// The command that answers it.
    pub submit: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Related {
    pub path: String,
    pub title: String,
    pub description: Option<String>,
}

impl Packet {
    pub fn of<T: JsonSchema>(
        prompt: impl Into<String>,
        rules: impl Into<String>,
        spans: Vec<Span>,
    ) -> Self {
        Self {
            prompt: prompt.into(),
            rules: rules.into(),
            schema: schemars::schema_for!(T).to_value(),
            spans,
            ..Self::default()
        }
    }
}

impl Reply for Packet {
    /// Markdown, in which all that others wrote stands in quotations.
    fn render(&self, _: &Screen) -> String {
        let entity = |entity: &Entity| {
            let aliases = if entity.aliases.is_empty() {
                String::new()
            } else {
                format!("; also {}", entity.aliases.join(", "))
            };
            format!("- {}: {} ({}{aliases})", entity.id, entity.label, entity.kind)
        };
        let quoted = |text: &str| {
            text.lines()
                .map(|line| format!("> {line}").trim_end().to_owned())
                .collect::<Vec<_>>()
                .join("\n")
        };
        let span = |span: &Span| {
            format!(
                "[{}] {}\n{}\n",
                span.id,
                span.reference.split(rutter_core::citation::PIN_MARK).next().unwrap_or_default(),
                quoted(&span.text)
            )
        };
        let related = |page: &Related| {
            format!(
                "- {}: {}{}",
                page.path,
                page.title,
                page.description.as_ref().map(|text| format!(". {text}")).unwrap_or_default()
            )
        };
        let stale = self
            .stale
            .iter()
            .map(|(page, claims)| format!("{page}\n{}\n", quoted(&claims.join("\n"))));
        let sections: [(&str, Vec<String>); 9] = [
            ("The result", vec![self.rules.trim().into()]),
            (
                "Folders of pages",
                self.families
                    .iter()
                    .map(|(folder, pages)| format!("- {folder}/ ({pages})"))
                    .collect(),
            ),
            ("Notes that may be related", self.related.iter().map(related).collect()),
            ("Known entities that the source names", self.entities.iter().map(entity).collect()),
            (
                "Entities that other results propose: to use one, define it again with the same id and label",
                self.proposed_entities.iter().map(entity).collect(),
            ),
            (
                "Claims that rested on text which has changed\n\nThey will be taken off these pages. Give each page again under `pages`, with a `title` and `description` that hold now, and whatever the spans below support. If none of a page holds, set its `epistemic_status` to superseded.",
                stale.collect(),
            ),
            (
                "Claims that stay on those pages\n\nIf one no longer holds either, put some of its words in the page's `withdraw` list.",
                self.staying
                    .iter()
                    .filter(|(_, claims)| !claims.is_empty())
                    .map(|(page, claims)| format!("{page}\n{}\n", quoted(&claims.join("\n"))))
                    .collect(),
            ),
            (
                "Facts that will be marked superseded",
                self.stale_facts.iter().map(|fact| quoted(fact)).collect(),
            ),
            (
                match self.kind {
                    OrderKind::Learn
                    | OrderKind::Extract
                    | OrderKind::Create
                    | OrderKind::Enrich
                    | OrderKind::Reweave => "The source",
                    _ => "The material",
                },
                self.spans.iter().map(span).collect(),
            ),
        ];
        let how = match self.submit.as_str() {
            "" => "Reply with the JSON object and nothing else. You need no tool.".into(),
            command => format!(
                "Save the JSON outside the vault, and run:\n\n    {command}\n\nA refusal lists every fault. Mend them and submit again."
            ),
        };
        let context = self.context.iter().map(|(heading, lines)| {
            (heading.as_str(), lines.iter().map(|text| quoted(text)).collect())
        });
        let sections: Vec<_> =
            sections.into_iter().chain(context).chain([("To answer", vec![how])]).collect();
        let section = |(heading, lines): &(&str, Vec<String>)| {
            format!("\n## {heading}\n\n{}\n", lines.join("\n").trim_end())
        };
        let body: String =
            sections.iter().filter(|(_, lines)| !lines.is_empty()).map(section).collect();
        printable(&format!(
            "# Work order {}: {}\n\n{}\n{body}",
            self.id,
            secrets::redact(&self.title),
            self.prompt
        ))
        .into_owned()
    }
}
