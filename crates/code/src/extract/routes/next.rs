//! Next.js, whose routes are the paths of files.

use super::{ANY, VERBS, joined};
use crate::extract::Extractor;
use crate::facts::{DEFAULT, Expr, UNKNOWN};

/// `(group)` and `@slot` are no part of an address, and a folder that starts with `_` has none.
fn address(below: &str) -> Option<String> {
    let steps = || below.split('/').filter(|step| !step.starts_with(['(', '@']));
    steps().all(|step| !step.starts_with('_')).then(|| joined(steps()))
}

impl Extractor<'_> {
    pub(super) fn next_routes(&mut self, path: &str) {
        let Some((stem, "js" | "jsx" | "ts" | "tsx")) = path.rsplit_once('.') else { return };
        let rooted = format!("/{stem}");
        let below = |folder: &str| rooted.split_once(folder).map(|(_, below)| format!("/{below}"));
        // Other frameworks have a folder of pages too.
        let is_next = ["next/", "getServerSideProps", "getStaticProps"]
            .iter()
            .any(|it| self.text.contains(it));
        let (place, exports): (_, Vec<(&str, &str)>) = match (below("/app/"), below("/pages/")) {
            (Some(file), _) if file.ends_with("/route") => (
                file.strip_suffix("route").and_then(address),
                VERBS.map(|verb| (verb, verb)).into(),
            ),
            (Some(file), _) if file.ends_with("/page") => {
                (file.strip_suffix("page").and_then(address), vec![("GET", DEFAULT)])
            }
            (_, Some(file)) if file.starts_with("/api/") || is_next => {
                let verb = if file.starts_with("/api/") { ANY } else { "GET" };
                (address(file.strip_suffix("/index").unwrap_or(&file)), vec![(verb, DEFAULT)])
            }
            _ => return,
        };
        for (verb, export) in exports {
            let is_it = |one: &&crate::facts::Symbol| {
                one.parent == 0 && self.facts.name(one.name) == export
            };
            let found = self.facts.symbols.iter().find(is_it).map(|one| (one.name, one.name_line));
            let Some(((name, line), place)) = found.zip(place.as_ref()) else { continue };
            let start = self.line_starts[line as usize - 1];
            let end = self.line_starts.get(line as usize).copied().unwrap_or(self.text.len());
            let route = self.add_route(verb, place, start..end, UNKNOWN);
            let handler = self.push(Expr::Name { name, scope: 0 });
            self.handle(route, handler, start);
        }
    }
}
