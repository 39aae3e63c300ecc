//! `graph report`: an account of the graph in Markdown, which can be kept as a note.

use rutter_context::{Audience, Cause, Cx, Error, Op, Publish, Reply, Screen, View};
use rutter_core::note::Link;
use rutter_core::path;
use rutter_core::text::{count, one_line, printable};
use rutter_gate::{Gate, Intent, Outcome, ProposalKind};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::communities::Partition;
use super::structure::Item;
use super::{Node, NodeKind, NoteGraph, Sources, is_own_output};

pub(super) const TYPE: &str = "graph-report";
const LISTED: usize = 10;
const CENTRAL_NOTES: usize = 5;
/// A link between smaller communities than this surprises nobody.
const SIZEABLE: usize = 5;

/// Describe the graph: communities, hubs, surprising connections and gaps
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Report {
    /// Keep it as the note graph-report.md, where search finds it; private notes are left out
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
}

/// The report on the graph.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Account {
    /// Markdown.
    text: String,
    /// With `--save`.
    saved: Option<Outcome>,
    degraded: Option<String>,
}

impl Op for Report {
    const NAME: &'static str = "graph report";
    type Access = Publish;
    type Reply = Account;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Account, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let view = if self.save { view.for_audience(Audience::SHARED) } else { view };
        let graph = NoteGraph::of(cx, &self.sources, view)?;
        let folder = if self.save { graph.view.vault.folder(Role::Notes) } else { "" };
        let text = graph.account(folder);
        if !self.save {
            return Ok(Account { text, saved: None, degraded: graph.degraded });
        }
        let (vault, file) =
            (cx.writable_vault()?, path::join(folder, &format!("{TYPE}.md")).unwrap_or_default());
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        if view.note(&file).is_some_and(|parsed| !is_own_output(parsed)) {
            return Err(Cause::Conflict
                .error(format!("{file} is a note of your own"))
                .hint("rename it, or print the report without --save"));
        }
        let description = "The communities, hubs, surprising connections and gaps of this vault; \
                           `rutter graph report --save` rewrites it";
        view.put(
            &file,
            format!("---\ntype: {TYPE}\ndescription: \"{description}\"\n---\n\n{text}"),
        )?;
        let saved = gate.edit(view, Intent::new(ProposalKind::Upkeep, "Renew the graph report"))?;
        Ok(Account { text, saved: Some(saved), degraded: graph.degraded })
    }
}

impl NoteGraph {
    /// Links are relative to `folder`.
    fn account(&self, folder: &str) -> String {
        let link = |node: &Node| {
            let label = one_line(&node.label).replace(['[', ']', '<', '`', '%', '\\'], " ");
            if matches!(node.kind, NodeKind::Note | NodeKind::Attachment) {
                format!("[{label}]({})", Link::escape(&path::relative(folder, &node.id)))
            } else {
                label
            }
        };
        let list = |title: &str, lead: &str, (items, all): (Vec<Item>, usize)| {
            let line = |item: &Item| {
                let other = item.other.as_ref().map(|other| format!(" and {}", link(other)));
                let reason = item.reason.replace(['[', ']', '<', '`'], " ");
                format!("- {}{}: {reason}\n", link(&item.node), other.unwrap_or_default())
            };
            let lead = lead.replace("{all}", &all.to_string());
            if items.is_empty() {
                String::new()
            } else {
                format!("\n## {title}\n\n{lead}\n\n{}", items.iter().map(line).collect::<String>())
            }
        };
        let partition = self.partition(0);
        let inferred = self.edges.iter().filter(|edge| edge.origin == "inferred").count();
        let mut text = format!(
            "# Graph report\n\n{} and {} ({inferred} inferred), in {} communities with a \
             modularity of {:.2}.\n\n## Communities\n",
            count(self.notes().count(), "note"),
            count(self.edges.len(), "edge"),
            partition.members.len(),
            partition.modularity,
        );
        for (label, nodes) in partition.labels.iter().zip(&partition.members) {
            let central: String = nodes
                .iter()
                .take(CENTRAL_NOTES)
                .map(|&node| format!("- {}\n", link(self.node(node))))
                .collect();
            text += &format!(
                "\n### {}\n\nA community of {}, around:\n\n{central}",
                one_line(label),
                count(self.notes_among(nodes).len(), "note")
            );
        }
        text + &list("Hubs", "The most connected.", self.hubs(LISTED))
            + &list("Bridges", "These hold communities together.", self.bridges(&partition, LISTED))
            + &list(
                "Surprising connections",
                "Links between communities that are otherwise apart.",
                self.surprises(&partition),
            )
            + &list(
                "Gaps: missing links",
                "These share neighbours, and have no link.",
                self.triangles(LISTED),
            )
            + &list(
                "Gaps: orphans",
                "Notes to which nothing links: {all}. Among them:",
                self.orphans(LISTED),
            )
    }

    /// For each pair of communities, the link whose ends have least else in common. It surprises
    /// more the fewer such links there are, compared with chance.
    fn surprises(&self, partition: &Partition) -> (Vec<Item>, usize) {
        let (network, mut between) =
            (&self.network, std::collections::BTreeMap::<_, Vec<_>>::new());
        for (a, b) in network.edges() {
            let ends =
                partition.of[a as usize].zip(partition.of[b as usize]).filter(|(x, y)| x != y);
            ends.into_iter()
                .for_each(|(x, y)| between.entry((x.min(y), x.max(y))).or_default().push((a, b)));
        }
        let volume = |community: usize| {
            partition.members[community].iter().map(|&node| network.degree(node)).sum::<usize>()
                as f64
        };
        let total = 2.0 * network.edges().count() as f64;
        let scored = between
            .iter()
            .filter(|((_, smaller), _)| partition.members[*smaller].len() >= SIZEABLE)
            .filter_map(|(&(x, y), links)| {
                let &(a, b) = links.iter().min_by_key(|&&(a, b)| {
                    (network.shared(a, b).count(), network.degree(a).max(network.degree(b)))
                })?;
                let surprise = volume(x) * volume(y) / total / links.len() as f64;
                (surprise > 1.0).then_some((surprise / links.len() as f64, (a, b, links.len())))
            });
        self.best(scored.collect(), LISTED, |score, &(a, b, links)| {
            let label = |node: u32| {
                partition.of[node as usize].map_or("", |community| &partition.labels[community])
            };
            let which =
                if links == 1 { "the only link".into() } else { format!("one of {links} links") };
            let reason = format!("{which} between “{}” and “{}”", label(a), label(b));
            self.item(a, Some(b), score, reason)
        })
    }
}

impl Reply for Account {
    fn render(&self, screen: &Screen) -> String {
        self.saved
            .as_ref()
            .map_or_else(|| printable(&self.text).into_owned(), |saved| saved.render(screen))
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
