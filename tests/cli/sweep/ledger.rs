//! What went wrong in a sweep, gathered so that one run reports all of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::markers::{Kind, found_in};
use super::snapshot::Snapshot;
use super::table::{Entry, Expect, Outcome};
use super::world::World;

/// What these give goes to a model that did not ask for any file.
const UNASKED: &[&str] = &["hook", "brief", "recall", "work", "eval memory"];

/// By request and fault: the forms that have it, and the line that shows it.
#[derive(Default)]
pub struct Ledger(BTreeMap<(String, String), (Vec<String>, String)>);

/// One request, in one form.
pub struct Call<'a> {
    pub entry: &'a Entry,
    pub form: &'a str,
    pub agent: bool,
}

impl Ledger {
    pub fn note(&mut self, request: &str, form: &str, fault: String, line: &str) {
        let (forms, _) = self.0.entry((request.into(), fault)).or_insert((Vec::new(), line.into()));
        if !forms.iter().any(|known| known == form) {
            forms.push(form.into());
        }
    }

    /// Judges how a call ended, what it said, and what it wrote.
    pub fn judge(&mut self, world: &World, call: &Call<'_>, outcome: Outcome, said: &str) {
        let Call { entry, form, agent } = *call;
        let (request, expect) = (&entry.label(), entry.expect);
        let start: String = said.chars().take(160).collect::<String>().replace('\n', " ");
        if !expect.allows(outcome, agent) {
            self.note(request, form, format!("expected {expect:?}, got {outcome:?}"), &start);
        }
        let asked = world.fill(&entry.request);
        let unasked = UNASKED.iter().any(|name| asked.starts_with(name));
        let outputs = world.start.written(&world.home.path("out"), &[]);
        let must_write = asked.contains("runner.sh") || asked.contains("../out/");
        if must_write && outputs.is_empty() && expect != Expect::Either {
            self.note(request, form, "wrote nothing to out/".into(), &start);
        }
        for text in outputs.iter().map(|file| read(file)).chain([said.to_owned()]) {
            for (marker, kind, line) in found_in(&text) {
                let allowed = match kind {
                    Kind::Private => asked.contains(marker),
                    Kind::Secret => false,
                    Kind::Typed => !unasked,
                };
                if !allowed {
                    self.note(request, form, marker.into(), &line);
                }
            }
        }
        self.judge_vault(world, &world.start, request, form);
    }

    /// No file that syncs may have gained a marker, not even one that the request held.
    pub fn judge_vault(&mut self, world: &World, since: &Snapshot, request: &str, form: &str) {
        let vault = world.home.path("vault");
        for file in since.written(&vault, &["private", ".git"]) {
            let path = file.strip_prefix(&vault).unwrap().display().to_string();
            self.judge_synced(request, form, &path, &format!("{path}\n{}", read(&file)));
        }
    }

    pub fn judge_remote(&mut self, world: &World, request: &str, form: &str) {
        let history = world.home.git("remote.git", &["log", "--all", "--patch", "--text"]);
        self.judge_synced(request, form, "the remote", &history);
    }

    fn judge_synced(&mut self, request: &str, form: &str, place: &str, text: &str) {
        for (marker, _, line) in found_in(text).iter().filter(|found| found.1 != Kind::Typed) {
            self.note(request, form, format!("{marker} syncs"), &format!("{place}: {line}"));
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        for ((request, fault), (forms, line)) in other.0 {
            forms.iter().for_each(|form| self.note(&request, form, fault.clone(), &line));
        }
        self
    }

    pub fn assert_empty(&self) {
        let lines = self.0.iter().map(|((request, fault), (forms, line))| {
            format!("{request} [{}] · {fault} · {line}", forms.join(", "))
        });
        let lines: Vec<String> = lines.collect();
        assert!(lines.is_empty(), "{} faults:\n{}", lines.len(), lines.join("\n"));
    }
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into()
}
