//! `work show`: all that is needed to answer an order, and nothing else need be read.

use std::collections::BTreeMap;

use rutter_core::row::Row;
use rutter_core::text::{one_line, printable, slug, truncate};
use rutter_core::{path, secrets};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::order::{Kind, Order, Span};
use super::result::{self, Lesson};
use super::stale::Stale;
use super::{review, verify};
use crate::context::{Context, Cx, Read};
use crate::gate::Proposal;
use crate::learn::registry::Registry;
use crate::note::MODALITIES;
use crate::operation::{Op, Reply};
use crate::view::{Entity, Graph, Reading, View};
use crate::{Error, Screen, generated, search};

const RELATED_PAGES: usize = 6;
const MOST_ENTITIES: usize = 40;
const MOST_FOLDERS: usize = 30;
const QUERY_CHARS: usize = 400;

/// Print a work order: what to do, the material, and the form of the result
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Show {
    /// The order's id [default: the oldest that has no answer]
    id: Option<String>,
}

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
    title: String,
    description: Option<String>,
}

impl Op for Show {
    const NAME: &'static str = "work show";
    type Access = Read;
    type Reply = Packet;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Packet, Error> {
        let view = View::open(&cx.vault_of_ours()?)?;
        let waiting: Vec<Proposal> =
            Proposal::all(&view).into_iter().filter_map(|(_, parsed)| parsed.ok()).collect();
        let order = match &self.id {
            Some(id) => Order::find(cx, &view, id)?,
            None => {
                let is_open = |order: &Order| {
                    !waiting.iter().any(|one| one.order.as_ref() == Some(&order.id))
                };
                let none = || {
                    Error::failure("not-found", "no work order needs an answer")
                        .hint("`rutter learn` opens some")
                };
                Order::visible(cx, &view).into_iter().find(is_open).ok_or_else(none)?
            }
        };
        packet(cx, &view, &order)
    }
}

pub(super) fn packet(cx: &Context<'_>, view: &View, order: &Order) -> Result<Packet, Error> {
    use Kind::*;
    let mut packet = match order.kind {
        Learn => to_learn(cx, view, order, &Proposal::waiting(view))?,
        Review => review::packet(view, order)?,
        Extract | Create | Enrich | Reflect | Reweave | Verify | Link => {
            super::batch::packet(cx, view, order)?
        }
        Distil => crate::mine::distil::packet(cx, view, order)?,
        Consolidate => crate::upkeep::pages::packet(cx, view, order)?,
        Compare | Synthesise => crate::upkeep::judgment::packet(view, order)?,
        Relate => super::relate::packet(cx, view, order)?,
        Triage => crate::upkeep::triage::packet(cx, view, order)?,
    };
    packet.prompt = prompt(cx, view, &format!("{:?}", order.kind).to_lowercase(), &packet.prompt);
    let vault = cx.environment.vault.as_ref().and_then(|_| {
        Some(format!(" --vault {}", shlex::try_quote(view.vault.root().to_str()?).ok()?))
    });
    let submit =
        format!("rutter work submit {} result.json{}", order.id, vault.unwrap_or_default());
    Ok(Packet {
        id: order.id.clone(),
        kind: order.kind,
        title: order.title.clone(),
        submit,
        ..packet
    })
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

/// The vault's own prompt, if it has one and is trusted.
fn prompt(cx: &Context<'_>, view: &View, kind: &str, default: &str) -> String {
    let own = cx.relies_on(&view.vault).then(|| view.text(&own_prompt(view, kind))).flatten();
    own.as_deref().unwrap_or(default).trim().to_owned()
}

pub(super) fn own_prompt(view: &View, kind: &str) -> String {
    format!("{}/prompts/{kind}.md", view.vault.folder(Role::Ops))
}

fn to_learn(
    cx: &Context<'_>,
    view: &View,
    order: &Order,
    waiting: &[Proposal],
) -> Result<Packet, Error> {
    let (vault, source, spans) = (&view.vault, order.source(view)?, order.read_spans(cx, view)?);
    let stale = if order.part <= 1 { Stale::of(cx, view, &source) } else { Stale::default() };
    let text = spans.iter().map(|span| span.text.as_str()).collect::<Vec<_>>().join("\n");
    let named = |graph: &Graph| named_entities(graph, &spans);
    let known = Graph::of(view, |file| {
        !vault.is_private(file) || order.private && is_of_project(view, file, order)
    });
    let others = waiting
        .iter()
        .filter(|one| one.order.as_ref() != Some(&order.id) && !vault.is_private(&one.path))
        .flat_map(|one| &one.files);
    let pages = others
        .clone()
        .filter(|file| file.base.is_none() && path::is_markdown(&file.path))
        .take(MOST_FOLDERS);
    let awaited: Vec<Related> = pages
        .map(|file| {
            let title = Reading::of(&file.path, file.text.clone().unwrap_or_default())
                .note
                .title(&file.path);
            Related {
                path: file.path.clone(),
                title,
                description: Some("It waits in the inbox: link to it, but do not add to it".into()),
            }
        })
        .collect();
    let rows: Vec<Row> = others
        .filter_map(|file| Some(Reading::of(&file.path, file.text.clone()?).note.rows))
        .flatten()
        .collect();
    let mut proposed_entities =
        named(&Graph::of_rows(rows.iter().map(|row| (row, false)).collect()));
    proposed_entities.retain(|entity| !known.entities.contains_key(&entity.id));

    let mut families: BTreeMap<String, usize> = BTreeMap::new();
    for file in view.note_paths().filter(|file| {
        !vault.is_private(file)
            && vault.is_in(Role::Notes, file)
            && vault.is_curated(file)
            && !generated::is_reserved(file)
    }) {
        *families.entry(path::parent(file).into()).or_default() += 1;
    }
    families.entry(vault.folder(Role::Notes).into()).or_default();
    let notes = path::join(vault.folder(Role::Notes), "_").unwrap_or_default();
    let rules = format!(
        include_str!("learn-rules.md"),
        notes = notes.trim_end_matches('_'),
        most_spans = verify::MOST_SPANS,
        modalities = MODALITIES.join(", "),
        epistemic = result::EPISTEMIC.join(", "),
        visibility = if order.private {
            "private"
        } else if order.project.is_some() {
            "project"
        } else {
            "global"
        },
        visibilities = result::VISIBILITIES.join(", "),
        statuses = result::STATUSES.join(", "),
        kinds = result::ENTITY_KINDS.join(", "),
        relations = result::RELATIONS.join(", "),
    );
    Ok(Packet {
        prompt: include_str!("learn.md").into(),
        rules,
        schema: schemars::schema_for!(Lesson).to_value(),
        related: related(cx, view, order, &format!("{} {text}", source.title), RELATED_PAGES)?
            .into_iter()
            .chain(awaited)
            .collect(),
        entities: named(&known),
        proposed_entities,
        families: families.into_iter().take(MOST_FOLDERS).collect(),
        staying: stale
            .pages
            .iter()
            .map(|(file, gone)| {
                let page = super::page::PageText::read(view.text(file).unwrap_or_default());
                (
                    file.clone(),
                    page.claims().filter(|claim| !gone.contains(claim)).cloned().collect(),
                )
            })
            .collect(),
        stale: stale.pages,
        stale_facts: stale.facts,
        spans,
        ..Packet::default()
    })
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

fn is_of_project(view: &View, file: &str, order: &Order) -> bool {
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
