//! A packet: all that an agent is given to answer an order, as JSON or as Markdown.

use std::collections::BTreeMap;

use rutter_core::text::{one_line, printable, slug, truncate};
use rutter_core::{path, secrets};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::order::{Kind, Order, Span};
use crate::context::Context;
use crate::learn::registry::Registry;
use crate::operation::Reply;
use crate::view::{Entity, Graph, View};
use crate::{Error, Screen, generated, search};

const MOST_ENTITIES: usize = 40;
const QUERY_CHARS: usize = 400;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Packet {
    pub id: String,
    pub kind: Kind,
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
pub(crate) struct Related {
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

/// The entities of `graph` that the spans name.
pub(super) fn named_entities(graph: &Graph, spans: &[Span]) -> Vec<Entity> {
    let words = format!(
        "-{}-",
        slug(&spans.iter().map(|span| span.text.as_str()).collect::<Vec<_>>().join("\n"))
    );
    let is_named = |entity: &&Entity| {
        entity.names().any(|name| {
            words.contains(&if name.is_ascii() { format!("-{}-", slug(name)) } else { slug(name) })
        })
    };
    graph.entities.values().filter(is_named).take(MOST_ENTITIES).cloned().collect()
}

pub(super) fn is_of_project(view: &View, file: &str, order: &Order) -> bool {
    view.note(file).is_some_and(|reading| reading.note.frontmatter.text("project") == order.project)
}

/// The view's pending notes count too.
pub(super) fn related(
    cx: &Context<'_>,
    view: &View,
    order: &Order,
    text: &str,
    most: usize,
) -> Result<Vec<Related>, Error> {
    let query = slug(&truncate(text, QUERY_CHARS)).replace('-', " ");
    if query.is_empty() {
        return Ok(Vec::new());
    }
    let (hits, _) = search::notes(
        cx,
        &view.vault,
        &view.pending_notes(),
        &query,
        search::Mode::Keyword,
        5 * most,
    )?;
    let registry = Registry::of(view);
    let page = |file: String| {
        let note = &view.note(&file)?.note;
        let is_open =
            !view.vault.is_private(&file) || order.private && is_of_project(view, &file, order);
        let is_page = view.vault.is_in(Role::Notes, &file)
            && path::is_markdown(&file)
            && !generated::is_generated(note);
        let description = note
            .frontmatter
            .text("description")
            .map(|text| truncate(&one_line(&text), 200).into_owned());
        (is_open && is_page && !note.is_superseded() && registry.cited_as(&file).is_none())
            .then(|| Related { title: note.title(&file), description, path: file })
    };
    Ok(hits.into_iter().filter_map(page).take(most).collect())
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
                    Kind::Learn | Kind::Extract | Kind::Create | Kind::Enrich | Kind::Reweave => {
                        "The source"
                    }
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
