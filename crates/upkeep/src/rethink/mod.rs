//! `rethink`: patterns among observations, and drift between directives, settings and house rules.

pub mod triage;

use std::collections::{HashMap, HashSet};

use rutter_context::{
    Cause, Context, Cx, Error, Op, PLACE, Projects, Publish, Reply, STRONG, Screen, View, kinds,
};
use rutter_core::remarks::{Oppositions, Rule, WordSets};
use rutter_core::text::{count, fold, printable, truncate};
use rutter_core::{path, remarks};
use rutter_gate::{Gate, Intent, ProposalKind, outcome};
use rutter_records::{Directive, Order, OrderKind};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mine;
use triage::{Outcome, Reach};

pub use triage::Item;

const ONE_THEME: f32 = 0.5;
const ITEMS_PER_ORDER: usize = 10;
/// Of the directives that contradict one, this many are named.
const CONTRADICTIONS_NAMED: usize = 5;

/// List the patterns and drift in observations and tensions, or decide on some
///
/// `remember --kind observation` and `mine` make them. Every decision is a proposal. A directive
/// needs evidence of two, a template three, and the house rules five with a tension.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rethink {
    /// The items to decide on, by path or name
    #[arg(value_name = "ITEM", requires = "outcome")]
    items: Vec<String>,
    /// What becomes of them
    #[arg(long = "as", requires = "items")]
    outcome: Option<Outcome>,
    /// The note, the directive or the line to add
    #[arg(long, requires = "outcome")]
    text: Option<String>,
    /// For implement: a template, a prompt or AGENTS.md
    #[arg(long, value_name = "FILE", requires = "outcome")]
    target: Option<String>,
    /// Open work orders for a model to decide on all of them
    #[arg(long, conflicts_with = "items")]
    orders: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Rethought {
    items: Vec<Item>,
    patterns: Vec<Pattern>,
    drift: Vec<Drift>,
    orders: Vec<String>,
    decided: Option<outcome::Outcome>,
}

#[derive(Serialize, JsonSchema)]
struct Pattern {
    items: Vec<String>,
    /// The widest change that they allow.
    reach: Reach,
}

/// A way in which a directive, the settings or the house rules no longer fit the rest.
#[derive(Serialize, JsonSchema)]
pub struct Drift {
    pub path: String,
    pub message: String,
}

impl Op for Rethink {
    const NAME: &'static str = "rethink";
    type Access = Publish;
    type Reply = Rethought;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Rethought, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let items = triage::pending(&view);
        if let Some(outcome) = self.outcome {
            let intent = self.decide(cx, &mut view, &items, outcome)?;
            let decided = Some(gate.propose(view, intent)?);
            return Ok(Rethought { decided, ..Rethought::default() });
        }
        let themes = themes(&items);
        let is_pattern = |theme: &&Vec<&Item>| {
            theme.iter().map(|item| item.weight).sum::<usize>() >= vault.thresholds().recurrences
        };
        let pattern = |theme: &Vec<&Item>| Pattern {
            items: theme.iter().map(|item| item.path.clone()).collect(),
            reach: Reach::of(theme.iter().copied()),
        };
        let mut reply = Rethought {
            patterns: themes.iter().filter(is_pattern).map(pattern).collect(),
            drift: drift(cx, &view)?,
            ..Rethought::default()
        };
        if self.orders {
            reply.orders = open_orders(cx, &mut view, themes.concat())?;
            gate.record(&view, "Ask for a triage")?;
        }
        Ok(Rethought { items: items.clone(), ..reply })
    }
}

impl Rethink {
    /// Makes the changes of the decision in `view`.
    fn decide(
        &self,
        cx: &Context<'_>,
        view: &mut View,
        items: &[Item],
        outcome: Outcome,
    ) -> Result<Intent, Error> {
        let find = |given: &String| {
            // A settled item's name must not lead to its namesake in another folder.
            let mut namesakes = view
                .note_paths()
                .filter(|file| triage::is_item(view, file) && path::stem(file) == given);
            let file = match (namesakes.next(), namesakes.next()) {
                (Some(a), Some(b)) => {
                    return Err(Error::usage(format!("`{given}` could be {a} or {b}")));
                }
                (named, _) => named.unwrap_or(given),
            };
            let found = items.iter().find(|item| item.path == file);
            found.ok_or_else(|| {
                Cause::NotFound
                    .error(format!("no observation or tension `{given}` is pending"))
                    .hint("`rutter rethink` lists them")
            })
        };
        let mut named = self.items.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        named.sort_by_key(|item| &item.path);
        named.dedup_by_key(|item| &item.path);
        triage::decide(cx, view, &named, outcome, (self.text.as_deref(), self.target.as_deref()))?;
        let title = format!(
            "{outcome:?}: {}",
            truncate(self.text.as_deref().unwrap_or(&named[0].text), 80)
        );
        Ok(Intent { project: named[0].project.clone(), ..Intent::new(ProposalKind::Edit, title) })
    }
}

/// Opens triage orders, and gives their ids. An order goes to one runner, so each private project
/// has orders of its own.
fn open_orders(
    cx: &Context<'_>,
    view: &mut View,
    mut items: Vec<&Item>,
) -> Result<Vec<String>, Error> {
    let vault = view.vault.clone();
    let scope = |item: &&Item| vault.is_private(&item.path).then(|| item.project.clone());
    items.sort_by_key(scope);
    let groups = items.chunk_by(|a, b| scope(a) == scope(b));
    let mut ids = Vec::new();
    for chunk in groups.flat_map(|group| group.chunks(ITEMS_PER_ORDER)) {
        let notes: Vec<String> = chunk.iter().map(|item| item.path.clone()).collect();
        let title = format!("Triage {}", count(notes.len(), "observation"));
        let order = Order::new(cx, OrderKind::Triage, title).keyed(&notes.concat());
        let scope = scope(&chunk[0]);
        let order = Order { private: scope.is_some(), project: scope.flatten(), notes, ..order };
        if !view.exists(&order.file(&vault)) {
            view.store(&order.file(&vault), &order)?;
        }
        ids.push(order.id);
    }
    Ok(ids)
}

/// Items that have most of their words in common with another, the largest group first.
fn themes(items: &[Item]) -> Vec<Vec<&Item>> {
    let mut themes: Vec<Vec<&Item>> = Vec::new();
    let (mut known, mut theme_of) = (WordSets::default(), Vec::new());
    for item in items {
        let words = remarks::topic(&item.text);
        let kin = known.find(&words, |both| both.overlap() >= ONE_THEME);
        let theme = kin.into_iter().map(|other| theme_of[other]).min().unwrap_or(themes.len());
        themes.resize_with(themes.len().max(theme + 1), Vec::new);
        themes[theme].push(item);
        theme_of.push(theme);
        known.add(&words);
    }
    themes.sort_by_key(|theme| std::cmp::Reverse(theme.len()));
    themes
}

pub fn drift(cx: &Context<'_>, view: &View) -> Result<Vec<Drift>, Error> {
    let vault = &view.vault;
    let projects = Projects::load(&view.vault);
    let mut found = Vec::new();
    let mut note = |path: &str, message: String| found.push(Drift { path: path.into(), message });
    let (rules, house) = (Directive::all(view), view.text("AGENTS.md").unwrap_or_default());

    let house_rules = remarks::sentences(&house.replace("\n  ", " "));
    let texts = rules
        .iter()
        .map(|rule| (rule.path.as_str(), rule.words.as_str()))
        .chain([("AGENTS.md", house.as_str())]);
    for (file, text) in texts {
        for role in Role::ALL {
            let (usual, now) = (role.name(), vault.folder(role));
            if now != usual && text.contains(&format!("`{usual}/")) {
                note(file, format!("it names {usual}/, but rutter.toml has moved that to {now}/"));
            }
        }
    }
    let of_house: Vec<Rule> = house_rules.iter().map(|sentence| Rule::read(sentence)).collect();
    let mut of_house = Oppositions::among(&of_house);
    let read: Vec<Rule> = rules.iter().map(Directive::rule).collect();
    let mut members: HashMap<_, Vec<usize>> = HashMap::new();
    rules.iter().enumerate().for_each(|(at, it)| members.entry(&it.project).or_default().push(at));
    let names =
        projects.pages().flat_map(|it| it.sure_names().into_iter().chain([fold(&it.title)]));
    let (mut scopes, names) = (HashMap::new(), names.collect::<HashSet<String>>());
    for (index, (Directive { path, project, .. }, rule)) in rules.iter().zip(&read).enumerate() {
        let peers = &members[project];
        let (of_peers, unknown) = scopes.entry(project).or_insert_with(|| {
            let is_known = |it: &str| names.contains(&fold(it)) || !projects.named(it).is_empty();
            let unknown = project.as_ref().filter(|it| !names.is_empty() && !is_known(it));
            (Oppositions::among(peers.iter().map(|&at| &read[at])), unknown)
        });
        let later = of_peers.to(rule).into_iter().map(|at| peers[at]).filter(|at| *at > index);
        for other in later.take(CONTRADICTIONS_NAMED) {
            let remedy = "`rutter note supersede OLD NEW` settles it";
            note(path, format!("it contradicts {}; {remedy}", rules[other].path));
        }
        for at in of_house.to(rule) {
            note(path, format!("it contradicts the house rule \"{}\"", house_rules[at]));
        }
        if let Some(name) = unknown {
            note(path, format!("no project's page is called `{name}`, so it may reach no session"));
        }
    }
    let accepts = vault.settings().is_some_and(|settings| !settings.policy.accept.is_empty());
    if accepts && !view.note_paths().any(kinds::is_charter) {
        let message = "[policy] lists kinds to accept, but there is no charter to allow that";
        note(rutter_vault::settings::FILE_NAME, message.into());
    }
    if cx.home_vault().is_ok_and(|home| home.root() == vault.root()) {
        for ignored in mine::ignored_directives(cx, view)? {
            let what = ignored.describe().replacen(&ignored.path, "it", 1);
            note(&ignored.path, format!("{what}; make it more exact, or enforce it with a hook"));
        }
    }
    Ok(found)
}

impl Reply for Rethought {
    fn render(&self, screen: &Screen) -> String {
        if let Some(decided) = &self.decided {
            return decided.render(screen);
        }
        let item = |item: &Item| {
            let name = screen.paint(PLACE, path::stem(&item.path));
            let kind = if item.is_tension { "tension: " } else { "" };
            format!("{name}  {kind}{}", printable(&truncate(&item.text, 140)))
        };
        let pattern = |Pattern { items, reach }: &Pattern| {
            let names: Vec<&str> = items.iter().map(|file| path::stem(file)).collect();
            format!("Enough to change {}: {}", reach.words(), printable(&names.join(" ")))
        };
        let drift = |drift: &Drift| {
            format!("{}: {}", screen.paint(PLACE, &drift.path), printable(&drift.message))
        };
        let parts: [(&str, Vec<String>); 3] = [
            ("Pending", self.items.iter().map(item).collect()),
            ("Patterns", self.patterns.iter().map(pattern).collect()),
            ("Drift", self.drift.iter().map(drift).collect()),
        ];
        let part = |(heading, lines): &(&str, Vec<String>)| {
            format!("{}\n  {}\n\n", screen.paint(STRONG, heading), lines.join("\n  "))
        };
        let foot = match (self.items.is_empty(), self.orders.len()) {
            (true, _) => "No observation or tension is pending.".into(),
            (_, 0) => {
                "`rutter rethink ITEM... --as OUTCOME` decides; --orders has a model do so.".into()
            }
            (_, orders) => format!("{} open: `rutter work run`.", count(orders, "work order")),
        };
        parts.iter().filter(|(_, lines)| !lines.is_empty()).map(part).chain([foot + "\n"]).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.decided.iter().flat_map(Reply::notices).collect()
    }
}
