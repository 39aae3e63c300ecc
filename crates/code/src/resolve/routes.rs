//! A route's whole address, which may be put together from routers in several files.

use super::{Id, Resolver, Value, Want};
use crate::facts::{DEFAULT, Expr, Mount};
use crate::index::Key;

const DEEPEST: usize = 8;

/// What routes are declared on, or in.
#[derive(Clone, Copy, PartialEq)]
enum Router {
    /// By the file and the expression that makes it.
    Made(u32, u32),
    /// A function or a file.
    Around(Id),
}

/// Every mount of the repository, with its file and what it mounts.
pub(crate) struct Mounts<'a>(Vec<(u32, &'a Mount, Router)>);

impl<'a> Resolver<'a> {
    fn router(&mut self, mut file: u32, mut expr: u32) -> Option<Router> {
        for _ in 0..DEEPEST {
            let named = match *self.expr(file, expr) {
                Expr::Unknown | Expr::Foreign => return None,
                Expr::Call(callee) => match self.evaluate(file, callee, Want::Function) {
                    Value::Of(id, 0) if self.symbol(id).kind.is_function() => Value::Of(id, 0),
                    _ => return Some(Router::Made(file, expr)),
                },
                _ => self.evaluate(file, expr, Want::Function),
            };
            let id = match named {
                Value::Of(id, 0) => id,
                Value::Module(module) => {
                    match self.member_of_module(module, DEFAULT, Want::Function) {
                        Some(Value::Of(id, 0)) => id,
                        _ => Id { file: *self.modules.get(module).files.first()?, symbol: 0 },
                    }
                }
                _ => return None,
            };
            if !self.symbol(id).kind.is_slot() {
                return Some(Router::Around(id));
            }
            (file, expr) = (id.file, self.symbol(id).value);
        }
        None
    }

    pub fn mounts(&mut self) -> Mounts<'a> {
        let mut all = Vec::new();
        for file in self.index.having(Key::Mounts, "") {
            for mount in &self.facts(file).mounts {
                all.extend(self.router(file, mount.mounted).map(|router| (file, mount, router)));
            }
        }
        Mounts(all)
    }

    /// What stands before the routes that `from` declares on `router`.
    fn prefix(&mut self, mounts: &Mounts<'a>, from: Id, router: u32, depth: usize) -> String {
        let router = self.router(from.file, router);
        let find = |is_own: bool, wanted: Option<Router>| {
            let mut all = mounts.0.iter().filter(|_| depth < DEEPEST);
            all.find(|(_, mount, mounted)| mount.is_own == is_own && Some(*mounted) == wanted)
        };
        let text =
            |&(file, mount, _): &(u32, &Mount, Router)| self.index.facts(file).name(mount.prefix);
        let own = find(true, router);
        let outer = find(false, router);
        let around = || {
            [from, Id { symbol: 0, ..from }]
                .into_iter()
                .find_map(|id| find(false, Some(Router::Around(id))))
        };
        let is_rooted = own.is_some_and(|(_, mount, _)| mount.router != crate::facts::UNKNOWN);
        let outer = outer.or_else(|| around().filter(|_| !is_rooted));
        let [outer_text, own_text] = [outer, own].map(|mount| mount.map_or("", text));
        let above = outer.or(own).map(|&(file, mount, _)| {
            self.prefix(mounts, Id { file, symbol: mount.from }, mount.router, depth + 1)
        });
        format!("{}/{outer_text}/{own_text}", above.unwrap_or_default())
    }

    /// Such as `GET /api/users/:id`.
    pub fn address(&mut self, mounts: &Mounts<'a>, id: Id) -> String {
        let route = self.facts(id.file).routes.iter().find(|route| route.symbol == id.symbol);
        let prefix =
            route.map(|it| self.prefix(mounts, Id { symbol: it.from, ..id }, it.router, 0));
        let (verbs, path) = self.name(id).split_once(' ').unwrap_or_default();
        let prefix = prefix.unwrap_or_default();
        let steps: String =
            prefix.split('/').filter(|it| !it.is_empty()).flat_map(|it| ["/", it]).collect();
        format!("{verbs} {steps}{}", if path == "/" && !steps.is_empty() { "" } else { path })
    }
}
