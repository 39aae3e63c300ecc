//! The addresses that web frameworks serve, each a symbol that uses its handlers.

mod next;
mod rails;

use std::ops::Range;

use super::Extractor;
use crate::Kind;
use crate::facts::{Expr, Mount, Role, Route, UNKNOWN};
use crate::parse::{Match, Matches};

const VERBS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
const ANY: &str = "ANY";

/// Without its quotes, and without the letter before them, as in `r"…"`.
fn unquoted(text: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    text.split_once(quotes)
        .map_or(text.trim_start_matches(':'), |(_, rest)| rest.trim_matches(quotes))
}

/// The verbs in a text such as `GetMapping`, `["GET", "POST"]` or `get(list).post(make)`.
fn verbs_in(text: &str) -> Vec<&'static str> {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let is_chain = text.contains('(') && !text.starts_with('(');
    let words = words.filter(|word| !is_chain || word.ends_with('('));
    let plain = words.map(|word| {
        word.trim_end_matches(|c: char| !c.is_alphabetic()).trim_end_matches("Mapping")
    });
    let plain = plain.map(|word| word.rsplit("routing::").next().unwrap_or(word));
    plain
        .filter_map(|word| VERBS.into_iter().find(|verb| verb.eq_ignore_ascii_case(word)))
        .collect()
}

fn joined<'t>(parts: impl IntoIterator<Item = &'t str>) -> String {
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    let steps = parts.iter().flat_map(|part| part.split('/')).filter(|step| !step.is_empty());
    let path: String = steps.flat_map(|step| ["/", step]).collect();
    let has_slash = parts.last().is_some_and(|last| last.len() > 1 && last.ends_with('/'));
    if path.is_empty() || has_slash { path + "/" } else { path }
}

impl<'a> Extractor<'a> {
    pub(super) fn routes(&mut self, path: &str, matches: &'a Matches) {
        self.sites.sort_by_key(|(byte, _)| *byte);
        let sorted = self.sites.len();
        let region = |found: Match<'a>| {
            let within = found.bytes("within")?;
            let name = self.slice(within.clone());
            let local =
                self.binding_at(name, within.start).map(|at| self.bindings[name][at].source);
            Some((local.and_then(|it| it.bytes("value")).unwrap_or(within), found.bytes("prefix")?))
        };
        let mut regions: Vec<_> = matches.iter().filter_map(region).collect();
        regions.sort_by_key(|(region, _)| region.start);
        let mut seen = foldhash::HashSet::default();
        for found in matches.iter() {
            let Some(whole) = found.bytes("route").or(found.bytes("mounted")) else { continue };
            let has = |name| self.names.contains_key(name);
            let is_meant =
                self.setting(found, "needs").is_none_or(|names| names.split(' ').any(has));
            if !is_meant || !seen.insert((whole.clone(), found.piece("route").is_some())) {
                continue;
            }
            let router = found.bytes("router").map_or(UNKNOWN, |router| self.expression(router));
            if found.piece("route").is_some() {
                let around = regions.iter().filter(|(region, _)| region.contains(&whole.start));
                let prefixes: Vec<_> =
                    around.map(|(_, it)| unquoted(self.slice(it.clone()))).collect();
                self.declared_route(found, whole, &prefixes, router, sorted);
            } else {
                self.mount(found, whole, router);
            }
        }
        self.next_routes(path);
        self.rails_routes(path, matches);
    }

    fn text_of(&self, found: Match<'_>, role: &str) -> &'a str {
        found.bytes(role).map_or("", |bytes| self.slice(bytes))
    }

    /// The first `sorted` sites are in the order of their bytes.
    fn declared_route(
        &mut self,
        found: Match<'a>,
        whole: Range<usize>,
        prefixes: &[&str],
        router: u32,
        sorted: usize,
    ) {
        let written =
            unquoted(self.text_of(found, "address")).trim_start_matches('^').trim_end_matches('$');
        // Go's patterns may start with their verb.
        let with_verb = written.split_once(' ').filter(|(verb, _)| VERBS.contains(verb));
        let mut verbs = verbs_in(with_verb.map_or(self.text_of(found, "verb"), |(verb, _)| verb));
        verbs.extend(verbs.is_empty().then(|| self.setting(found, "verb").unwrap_or(ANY)));
        let own = with_verb.map_or(written, |(_, path)| path.trim());
        let address = joined(prefixes.iter().copied().chain([own]));
        let route = self.add_route(&verbs.join("|"), &address, whole.clone(), router);
        let from = self.scope_at(whole.start).symbol;
        if let Some(handlers) = found.bytes("handlers") {
            let first = self.sites[..sorted].partition_point(|(byte, _)| *byte < handlers.start);
            let inside =
                self.sites[first..sorted].iter_mut().take_while(|(byte, _)| *byte < handlers.end);
            inside.filter(|(_, site)| site.from == from).for_each(|(_, site)| site.from = route);
            // A test that builds the router may reach its handlers.
            let itself = self.push(Expr::Symbol(route));
            self.site(itself, whole.start + 1, Role::Use, None);
        }
        if let Some(name) = found.bytes("handler") {
            let handler = self.push(Expr::Symbol(self.scope_at(name.start).symbol));
            self.handle(route, handler, whole.start);
        }
    }

    fn add_route(&mut self, verbs: &str, address: &str, bytes: Range<usize>, router: u32) -> u32 {
        let around = self.scope_at(bytes.start).symbol;
        let symbol = self.add(format!("{verbs} {address}"), Kind::Route, 0, bytes.clone());
        let line = self.slice(bytes.clone()).lines().next().unwrap_or_default();
        let signature =
            self.facts.add_text(line.get(..line.floor_char_boundary(160)).unwrap_or(line));
        let in_tests = self.facts.symbols[around as usize].in_tests;
        let made = &mut self.facts.symbols[symbol as usize];
        (made.signature, made.in_tests) = (signature, in_tests);
        self.facts.routes.push(Route { symbol, router, from: around });
        symbol
    }

    /// Makes `route` a user of `handler`.
    fn handle(&mut self, route: u32, handler: u32, byte: usize) {
        let before = self.sites.len();
        self.site(handler, byte + 1, Role::Use, None);
        self.sites[before..].iter_mut().for_each(|(_, site)| site.from = route);
    }

    fn mount(&mut self, found: Match<'a>, whole: Range<usize>, router: u32) {
        let prefix = self.intern(unquoted(self.text_of(found, "prefix")).trim_start_matches('^'));
        let (from, text) = (self.scope_at(whole.start).symbol, self.slice(whole.clone()));
        let mounted = match self.setting(found, "module") {
            Some(_) => self.module(unquoted(text)),
            None => self.expression(whole),
        };
        let is_own = self.setting(found, "own").is_some();
        self.facts.mounts.push(Mount { prefix, mounted, router, from, is_own });
    }
}
