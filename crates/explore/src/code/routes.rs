//! `code routes`, and the routes that a change reaches.

use foldhash::HashSet;
use rutter_code::{Graph, Id, Kind as SymbolKind};
use rutter_context::{Cx, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen};
use rutter_core::text::printable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Codebase;

/// List the routes that the repository's web frameworks serve, each with its handlers
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Routes {
    /// Only routes whose verb and address hold this text
    text: Option<String>,
}

/// The routes of a repository.
#[derive(Serialize, JsonSchema)]
pub(crate) struct RouteList {
    routes: Vec<Route>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Route {
    /// The verbs and the whole address, such as `GET /api/users/:id`.
    route: String,
    #[serde(rename = "ref")]
    reference: String,
    /// Where it is declared.
    path: String,
    line: u32,
    /// The references of the functions and classes that it names or calls.
    handlers: Vec<String>,
}

impl Codebase {
    /// Without those of tests. `is_wanted` is given each route, its address and its handlers.
    fn routes(
        &self,
        graph: &mut Graph<'_>,
        is_wanted: impl Fn(Id, &str, &[Id]) -> bool,
    ) -> Vec<Route> {
        let mut all = graph.routes();
        all.retain(|(id, _)| !self.index.get(*id).in_tests);
        all.sort_by_key(|(id, _)| (id.file, self.index.get(*id).start));
        let route = |(id, route): (Id, String)| {
            let mut seen = HashSet::default();
            let mut handlers: Vec<Id> = graph.made_by(id).iter().map(|call| call.to).collect();
            handlers.retain(|&to| {
                let kind = self.index.get(to).kind;
                (kind.is_function() || matches!(kind, SymbolKind::Type | SymbolKind::Variable))
                    && seen.insert(to)
            });
            is_wanted(id, &route, &handlers).then(|| Route {
                route,
                reference: self.reference(id),
                path: self.index.path(id.file).into(),
                line: self.index.get(id).start,
                handlers: handlers.into_iter().map(|to| self.reference(to)).collect(),
            })
        };
        all.into_iter().filter_map(route).collect()
    }

    /// The routes among `ids`, and those whose handler is a class with a method among them.
    pub(super) fn routes_among(&self, graph: &mut Graph<'_>, ids: &HashSet<Id>) -> Vec<Route> {
        let methods = ids.iter().filter(|&&id| self.index.get(id).kind == SymbolKind::Method);
        let classes: HashSet<Id> = methods.map(|&id| graph.owner(id)).collect();
        self.routes(graph, |id, _, handlers| {
            let is_class = handlers.iter().all(|&to| !self.index.get(to).kind.is_function());
            ids.contains(&id) || is_class && handlers.iter().any(|to| classes.contains(to))
        })
    }
}

impl Op for Routes {
    const NAME: &'static str = "code routes";
    type Access = Read;
    type Reply = RouteList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<RouteList, Error> {
        let text = self.text.unwrap_or_default().to_lowercase();
        Codebase::ask(cx, |code| {
            let routes =
                code.routes(&mut code.graph(), |_, route, _| route.to_lowercase().contains(&text));
            Ok(RouteList { routes })
        })
    }
}

impl Route {
    /// The last fixed step of its address, with its slash. A test that sends a request must hold it.
    pub(super) fn fixed_step(&self) -> Option<&str> {
        let step = |(at, _)| {
            let rest = self.route.get(at..)?;
            let end = rest.get(1..)?.find('/').map_or(rest.len(), |length| length + 1);
            let step = rest.get(..end)?;
            let is_fixed = step.chars().skip(1).all(|c| c.is_alphanumeric() || "_-.".contains(c));
            (is_fixed && end > 1).then_some(step)
        };
        self.route.rmatch_indices('/').find_map(step)
    }

    pub(super) fn line(&self, screen: &Screen) -> String {
        let names = self.handlers.iter().map(|one| one.rsplit("#symbol=").next().unwrap_or(one));
        let place = screen.paint(PLACE, &format!("{}:{}", self.path, self.line));
        let handlers = screen.paint(FAINT, &printable(&names.collect::<Vec<_>>().join(", ")));
        let line =
            format!("  {}  {place}  {handlers}", screen.paint(STRONG, &printable(&self.route)));
        format!("{}\n", line.trim_end())
    }
}

impl Reply for RouteList {
    fn render(&self, screen: &Screen) -> String {
        self.routes.iter().map(|route| route.line(screen).trim_start().to_owned()).collect()
    }

    fn notices(&self) -> Vec<String> {
        Vec::from_iter(self.routes.is_empty().then(|| "no route was found".into()))
    }
}
