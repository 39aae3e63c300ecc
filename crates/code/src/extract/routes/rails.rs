//! Rails, whose file of routes names controllers and actions by convention.

use std::ops::Range;

use super::{ANY, joined, unquoted, verbs_in};
use crate::extract::Extractor;
use crate::facts::{Expr, UNKNOWN};
use crate::parse::Matches;

/// The action, its verbs, whether it is of one member, and the end of its address.
const ACTIONS: [(&str, &str, bool, &str); 7] = [
    ("index", "GET", false, ""),
    ("create", "POST", false, ""),
    ("new", "GET", false, "new"),
    ("show", "GET", true, ""),
    ("edit", "GET", true, "edit"),
    ("update", "PATCH|PUT", true, ""),
    ("destroy", "DELETE", true, ""),
];

/// A call in the file, such as `resources :users, only: [:show]`.
struct Rule<'a> {
    bytes: Range<usize>,
    word: &'a str,
    arguments: &'a str,
}

/// What the rules around a rule give it.
#[derive(Clone, Default)]
struct Place {
    end: usize,
    path: String,
    module: String,
    controller: String,
    collection: String,
    member: String,
}

impl<'a> Rule<'a> {
    /// The first argument, unless that is an option.
    fn subject(&self) -> &'a str {
        let first = self.arguments.split([',', ' ']).next().unwrap_or_default();
        if first.ends_with(':') { "" } else { unquoted(first) }
    }

    fn option(&self, name: &str) -> Option<&'a str> {
        let marks = [format!("{name}:"), format!(":{name} =>")];
        let value = marks.iter().find_map(|mark| self.arguments.split_once(mark))?.1.trim_start();
        let end = if value.starts_with(['[', '%']) { [']', ')'] } else { [',', '\n'] };
        value.split(end).next().map(str::trim)
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.option(name).map(unquoted)
    }

    fn has_action(&self, action: &str) -> bool {
        let lists = |list: &str| crate::words(list).any(|word| word == action);
        self.option("only").is_none_or(lists) && !self.option("except").is_some_and(lists)
    }
}

fn singular(plural: &str) -> String {
    let stem = plural.strip_suffix("ies").map(|stem| format!("{stem}y"));
    stem.unwrap_or_else(|| plural.strip_suffix('s').unwrap_or(plural).into())
}

fn plural(name: &str) -> String {
    match name.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None => format!("{}s", name.trim_end_matches('s')),
    }
}

fn class_name(file: &str) -> String {
    let capital = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    file.split('_').map(capital).collect()
}

impl Extractor<'_> {
    pub(super) fn rails_routes(&mut self, path: &str, matches: &Matches) {
        if !path.ends_with("config/routes.rb") && !path.contains("config/routes/") {
            return;
        }
        let rules = matches.iter().filter_map(|found| {
            let arguments =
                self.text_of(found, "options").trim_start_matches('(').trim_end_matches(')');
            Some(Rule { bytes: found.bytes("rule")?, word: self.text_of(found, "verb"), arguments })
        });
        let mut places = vec![Place { end: usize::MAX, ..Place::default() }];
        for rule in rules.collect::<Vec<_>>() {
            places.retain(|place| place.end > rule.bytes.start);
            let outer = places.last().cloned().unwrap_or_default();
            places.push(self.apply(&rule, Place { end: rule.bytes.end, ..outer }));
        }
    }

    /// Adds the rule's routes, and gives the place of the rules inside it.
    fn apply(&mut self, rule: &Rule<'_>, mut place: Place) -> Place {
        let (subject, is_namespace) = (rule.subject(), rule.word == "namespace");
        let step = rule.text("path").unwrap_or(subject);
        let module = rule.text("module").or(is_namespace.then_some(subject));
        place.module.extend(module.map(|module| format!("{module}/")));
        place.controller = rule.text("controller").map_or(place.controller, Into::into);
        match rule.word {
            "namespace" | "scope" => place.path = joined([place.path.as_str(), step]),
            "member" => place.path.clone_from(&place.member),
            "collection" => place.path.clone_from(&place.collection),
            "resources" | "resource" => {
                let is_many = rule.word == "resources";
                let usual = if is_many { subject.into() } else { plural(subject) };
                place.controller = rule.text("controller").map_or(usual, Into::into);
                place.collection = joined([place.path.as_str(), step]);
                let key = rule.text("param").unwrap_or("id");
                let with =
                    |id: &str| joined([place.collection.as_str(), if is_many { id } else { "" }]);
                (place.member, place.path) =
                    (with(&format!(":{key}")), with(&format!(":{}_{key}", singular(subject))));
                for (action, verbs, is_member, end) in ACTIONS {
                    let start = if is_member { &place.member } else { &place.collection };
                    if rule.has_action(action) && (is_many || action != "index") {
                        self.add_action(
                            rule,
                            &place,
                            verbs,
                            &joined([start.as_str(), end]),
                            action,
                        );
                    }
                }
            }
            word => {
                let verbs = verbs_in(if word == "root" {
                    "get"
                } else {
                    rule.option("via").unwrap_or(word)
                });
                let verbs = if verbs.is_empty() { ANY.into() } else { verbs.join("|") };
                let start = match rule.text("on") {
                    Some("member") => &place.member,
                    Some(_) => &place.collection,
                    None => &place.path,
                };
                let address = joined([start.as_str(), if word == "root" { "" } else { subject }]);
                let mut quoted = rule.arguments.split(['"', '\'']).skip(1).step_by(2);
                let named = quoted.find_map(|text| text.split_once('#'));
                let implied = subject.rsplit_once('/').filter(|_| place.controller.is_empty());
                let action = rule.text("action").or(rule.text("to")).unwrap_or(subject);
                let (controller, action) = named.or(implied).unwrap_or((&place.controller, action));
                let own = Place { controller: controller.into(), ..place.clone() };
                self.add_action(rule, &own, &verbs, &address, action);
            }
        }
        place
    }

    fn add_action(
        &mut self,
        rule: &Rule<'_>,
        place: &Place,
        verbs: &str,
        address: &str,
        action: &str,
    ) {
        let route = self.add_route(verbs, address, rule.bytes.clone(), UNKNOWN);
        let file =
            format!("{}{}_controller", place.module, place.controller.trim_start_matches('/'));
        let module = self.module(format!("controllers/{file}"));
        let member = |this: &mut Self, object, name: String| {
            let name = this.intern(name);
            this.push(Expr::Member { object, name, is_path: false })
        };
        // `module Admin; class Users`, or `class Admin::Users`.
        let nested =
            file.split('/').fold(module, |outer, step| member(self, outer, class_name(step)));
        let compact = member(self, module, class_name(file.rsplit('/').next().unwrap_or(&file)));
        let controller = self.either(vec![nested, compact]);
        let name = self.intern(action.to_owned());

        let handler = self.push(Expr::Member { object: controller, name, is_path: true });
        self.handle(route, handler, rule.bytes.start);
    }
}
