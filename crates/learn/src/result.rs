//! The result of an order to learn. These types give its JSON Schema; `verify` judges the rest.

use rutter_records::Question;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const EPISTEMIC: [&str; 8] = [
    "sourced_claim",
    "corroborated_claim",
    "hypothesis",
    "assumption",
    "mention",
    "disputed",
    "deprecated",
    "superseded",
];
pub(crate) const VISIBILITIES: [&str; 3] = ["global", "project", "private"];
pub(crate) const STATUSES: [&str; 4] = ["accepted", "proposed", "conflict", "unresolved"];
pub(crate) const ENTITY_KINDS: [&str; 18] = [
    "concept",
    "decision",
    "system",
    "service",
    "module",
    "library",
    "api",
    "file",
    "function",
    "class",
    "person",
    "team",
    "customer",
    "requirement",
    "risk",
    "capability",
    "task",
    "source",
];
pub(crate) const RELATIONS: [&str; 14] = [
    "uses",
    "depends_on",
    "part_of",
    "implements",
    "requires",
    "supports",
    "produces",
    "consumes",
    "owns",
    "tests",
    "supersedes",
    "contradicts",
    "mentions",
    "related_to",
];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Lesson {
    /// Why the source holds nothing that is worth keeping. It sets every span aside.
    pub nothing_durable: Option<String>,
    pub pages: Vec<Page>,
    /// Procedures that an agent can follow.
    pub capabilities: Vec<Page>,
    pub facts: Vec<Fact>,
    pub entities: Vec<Entity>,
    pub edges: Vec<Edge>,
    /// Further names for entities that are known already.
    pub aliases: Vec<Alias>,
    /// A reason for each folder of pages that does not exist yet.
    pub families: Vec<Family>,
    pub questions: Vec<Question>,
    pub set_aside: Vec<SetAside>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Page {
    pub path: String,
    pub title: String,
    pub description: String,
    pub modality: Option<String>,
    pub epistemic_status: Option<String>,
    pub visibility: Option<String>,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    pub claims: Vec<Claim>,
    /// Where the source disagrees with itself or with the vault.
    pub conflicts: Vec<Claim>,
    /// Claims of the page that no longer hold, each named by some of its words.
    pub withdraw: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Claim {
    pub text: String,
    pub spans: Vec<String>,
    pub quote: Option<String>,
    pub heading: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Fact {
    pub statement: String,
    pub spans: Vec<String>,
    pub quote: Option<String>,
    pub confidence: Option<f64>,
    pub status: Option<String>,
    pub entities: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Entity {
    pub id: String,
    pub label: String,
    pub kind: Option<String>,
    pub spans: Vec<String>,
    pub aliases: Vec<String>,
    pub page: Option<String>,
    pub possibly_same_as: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Edge {
    pub from: String,
    pub relation: String,
    pub to: String,
    pub spans: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Alias {
    pub alias: String,
    pub entity: String,
    pub spans: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Family {
    pub folder: String,
    pub reason: String,
    pub spans: Vec<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct SetAside {
    pub spans: Vec<String>,
    pub reason: String,
}

impl Lesson {
    /// Each page with its place in the result, and whether it is a capability.
    pub fn all_pages(&self) -> impl Iterator<Item = (String, &Page, bool)> {
        let pages = self
            .pages
            .iter()
            .enumerate()
            .map(|(index, page)| (format!("pages[{index}]"), page, false));
        pages.chain(
            self.capabilities
                .iter()
                .enumerate()
                .map(|(index, page)| (format!("capabilities[{index}]"), page, true)),
        )
    }

    /// The page that has this path.
    pub fn page(&self, path: &str) -> Option<&Page> {
        self.all_pages().map(|(_, page, _)| page).find(|page| page.path == path)
    }

    /// Only a claim or a fact covers a span; an entity or an edge merely mentions it.
    pub fn covers(&self, span: &str) -> bool {
        let claims =
            self.all_pages().flat_map(|(_, page, _)| page.claims.iter().chain(&page.conflicts));
        claims
            .flat_map(|claim| &claim.spans)
            .chain(self.facts.iter().flat_map(|fact| &fact.spans))
            .any(|id| id == span)
    }
}
