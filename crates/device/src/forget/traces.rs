//! The vault without what is to be forgotten, and without the copies and names of it that rutter keeps.

use std::collections::{BTreeSet, HashSet};

use rutter_context::{Content, Context, Error, Links, Reader, View};
use rutter_core::path;
use rutter_core::reference::{Reference, Root};
use rutter_evidence::judge::excerpt;
use rutter_gate::{Proposal, ProposalKind, generated};
use rutter_records::{BATCHES, Registry, Source};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use serde_json::Value;

use super::target::{self, Subject};
use crate::logs;
use crate::withdrawal::{Key, Withdrawal};

/// A vault with everything taken out, and what that leaves to do on the device.
pub(super) struct Traces {
    pub view: View,
    /// The files that are forgotten themselves, under each name that they have had.
    pub names: BTreeSet<String>,
    pub sources: Vec<Source>,
    /// The notes that stay, although they cite it or link to it.
    pub kept: Vec<String>,
    /// The SHA-256 of each text that is known to hold some of it.
    pub texts: BTreeSet<String>,
    /// The turns of other sessions whose evidence was in a proposal that goes.
    pub freed: Vec<String>,
    /// What the other clones are told.
    pub withdrawal: Withdrawal,
    /// The proposals that go or change, with whether each is private and whose it is.
    pub proposals: Vec<(String, bool, Option<String>)>,
}

impl Traces {
    /// `cx` must see every project. `known` is all that has been withdrawn before.
    pub fn of(
        cx: &Context<'_>,
        vault: &Vault,
        subject: &Subject,
        known: &Withdrawal,
    ) -> Result<Self, Error> {
        let view = View::open(cx, vault)?;
        view.preload();
        let (kept, texts, freed, withdrawal, proposals) = Default::default();
        let (names, sources) = (subject.files.clone(), Vec::new());
        let mut traces = Self { view, names, sources, kept, texts, freed, withdrawal, proposals };
        let records = if subject.sessions.is_empty() { Vec::new() } else { target::records(vault) };
        traces.names.extend(
            records
                .into_iter()
                .filter(|(id, _)| subject.sessions.contains(id))
                .map(|(_, file)| file),
        );
        traces
            .withdrawal
            .forgotten
            .extend(subject.sessions.iter().map(|id| Key::Session(id).hash()));

        traces.add_sources_and_copies()?;
        traces.note_dependants();
        traces.strike_rows()?;
        traces.remove_excerpts()?;
        traces.withdraw_proposals()?;
        subject.sessions.iter().try_for_each(|id| traces.strike_quotations(cx, id))?;
        traces.remove_records(subject)?;
        for file in traces.names.clone().iter().filter(|file| is_in_vault(file)) {
            traces.view.remove(file)?;
        }
        traces.strike_log_lines(known)?;
        generated::renew(&mut traces.view)?;
        traces.clear_history()?;
        traces.withdrawal = std::mem::take(&mut traces.withdrawal).without(known);
        traces.withdrawal.save(&mut traces.view)?;
        Ok(traces)
    }

    /// The files that go, and those that are edited.
    pub fn files(&self) -> (Vec<String>, Vec<String>) {
        let changed = self.view.changes().filter(|(_, change)| change.old.is_some());
        let (mut gone, edited): (Vec<_>, Vec<_>) =
            changed.partition(|(_, change)| matches!(change.new, Content::Gone));
        gone.sort_by_key(|(file, _)| (!self.names.contains(*file), path::is_proposal(file)));
        let paths =
            |files: Vec<(&str, _)>| files.into_iter().map(|(file, _)| file.to_owned()).collect();
        (paths(gone), paths(edited))
    }

    /// The files whose earlier versions hold its words.
    pub fn worded(&self) -> Vec<String> {
        let edited =
            self.files().1.into_iter().filter(|file| !self.view.vault.is_in(Role::Ops, file));
        self.names.iter().filter(|file| is_in_vault(file)).cloned().chain(edited).collect()
    }

    /// What was mined in an open project lies in `private/` only so that it does not sync yet.
    pub fn may_name(&self, reader: &Reader, file: &str) -> bool {
        match self.proposals.iter().find(|(known, ..)| known == file) {
            Some((_, is_private, project)) => reader.may_read_work(*is_private, project.as_deref()),
            // The names of receipts, excerpts and orders are hashes.
            None => file.ends_with(".json") || reader.may_read_file(file),
        }
    }

    pub(super) fn withdraw(&mut self, proposal: &Proposal) {
        self.note_proposal(proposal);
        self.names.insert(proposal.path.clone());
    }

    pub(super) fn note_proposal(&mut self, proposal: &Proposal) {
        let is_private = proposal.files.iter().any(|file| self.view.is_private(&file.path));
        self.proposals.push((proposal.path.clone(), is_private, proposal.project.clone()));
    }

    fn is_cited(&self, cited: &Reference) -> bool {
        self.names.contains(&format!("{}{}", cited.root, cited.path))
    }

    fn add_sources_and_copies(&mut self) -> Result<(), Error> {
        let vault = self.view.vault.clone();
        for source in Registry::of(&self.view).sources {
            let results = source.result_file(&vault, "any");
            let record = format!("{}.json", path::parent(&results));
            let texts: Vec<String> =
                source.original.iter().chain([&source.path]).cloned().collect();
            if texts.iter().chain([&record]).any(|file| self.names.contains(file)) {
                // A file that the user keeps elsewhere in the vault goes only if it was named.
                let is_rutters =
                    |file: &String| !is_in_vault(file) || vault.is_in(Role::Sources, file);
                self.names.extend(texts.into_iter().filter(is_rutters).chain([record]));
                self.names.extend(self.view.files_in(path::parent(&results)));
                self.sources.push(source);
            }
        }
        let is_copy =
            |file: &&str| path::conflict_original(file).is_some_and(|it| self.names.contains(&it));
        let copies: Vec<String> = self.view.paths().filter(is_copy).map(Into::into).collect();
        self.names.extend(copies);
        Ok(())
    }

    fn note_dependants(&mut self) {
        let (view, links) = (&self.view, Links::new(&self.view));
        let is_own = |file: &str| {
            self.names.contains(file)
                || path::is_proposal(file)
                || !path::is_note(file)
                || logs::is_log(&view.vault, file)
        };
        let dependants = view.notes_where(|file| !is_own(file)).filter(|(file, parsed)| {
            let mut linked = parsed.note.links.iter().filter_map(|link| links.target(file, link));
            !rutter_context::kinds::is_generated(&parsed.note)
                && (linked.any(|target| self.names.contains(target))
                    || parsed
                        .citations()
                        .iter()
                        .filter_map(|one| one.reference())
                        .any(|one| self.is_cited(&one)))
        });
        self.kept = dependants.map(|(file, _)| file.into()).collect();
    }

    /// The pins that forgotten notes cite, and those that the others do.
    fn pins(&self, wanted: impl Fn(&str) -> bool) -> (HashSet<String>, HashSet<String>) {
        let (mut gone, mut kept) = (HashSet::new(), HashSet::new());
        for (file, parsed) in self.view.notes_where(wanted) {
            for cited in parsed.citations().iter().filter_map(|one| one.reference()) {
                let goes = self.names.contains(file) || self.is_cited(&cited);
                if goes { &mut gone } else { &mut kept }.extend(cited.pin);
            }
        }
        (gone, kept)
    }

    /// The facts and entities that rest on nothing else, or that were published with a page from
    /// passages which no other page cites.
    fn strike_rows(&mut self) -> Result<(), Error> {
        let (gone, kept) = self.pins(path::is_note);
        let tables: Vec<_> = self.view.notes_where(path::is_rows).collect();
        let goes = |row: &rutter_core::row::Row| {
            let cited: Vec<_> =
                row.sources().into_iter().filter_map(|it| Reference::parse(it).ok()).collect();
            let is_gone = |one: &Reference| {
                self.is_cited(one)
                    || one.pin.as_ref().is_some_and(|pin| gone.contains(pin) && !kept.contains(pin))
            };
            row.text("page").is_some_and(|page| self.names.contains(page))
                || !cited.is_empty() && cited.iter().all(is_gone)
        };
        let rows = || tables.iter().flat_map(|(_, parsed)| &parsed.note.rows);
        let mut entities: HashSet<&str> =
            rows().filter(|row| goes(row)).filter_map(|row| row.id()).collect();
        for id in rows().filter(|row| !goes(row)).filter_map(|row| row.id()) {
            entities.remove(id);
        }
        let mut texts = Vec::new();
        for (file, parsed) in &tables {
            let is_about = |row: &rutter_core::row::Row| {
                ["from", "to", "entity"]
                    .iter()
                    .any(|end| row.text(end).is_some_and(|id| entities.contains(id)))
            };
            let struck: HashSet<u32> = parsed
                .note
                .rows
                .iter()
                .filter(|row| goes(row) || is_about(row))
                .map(|row| row.line)
                .collect();
            let lines = parsed
                .text
                .split_inclusive('\n')
                .zip(1..)
                .filter(|(_, line)| !struck.contains(line));
            texts.extend(
                (!struck.is_empty())
                    .then(|| (file.to_string(), lines.map(|(text, _)| text).collect::<String>())),
            );
        }
        for (file, text) in texts {
            if text.trim().is_empty() {
                self.names.insert(file);
            } else {
                self.view.put(&file, text)?;
            }
        }
        Ok(())
    }

    fn remove_excerpts(&mut self) -> Result<(), Error> {
        let (mut gone, kept) = self.pins(|_| true);
        for (_, change) in self.view.changes() {
            let before =
                rutter_context::ParsedNote::of("rows.jsonl", change.old_text().unwrap_or_default());
            gone.extend(before.citations().iter().filter_map(|one| one.reference()?.pin));
        }
        let vault = self.view.vault.clone();
        let mut files = gone
            .difference(&kept)
            .flat_map(|pin| [false, true].map(|private| excerpt::file(&vault, pin, private)));
        files.try_for_each(|file| self.view.remove(&file))
    }

    /// A proposal goes if it would publish from a forgotten source. Otherwise it loses only its part
    /// for a forgotten note.
    fn withdraw_proposals(&mut self) -> Result<(), Error> {
        let is_proposal = |one: &Proposal| one.kind != ProposalKind::Capture;
        for mut proposal in Proposal::waiting(&self.view).into_iter().filter(is_proposal) {
            let texts = || proposal.files.iter().filter_map(|file| file.text.as_ref());
            let cites =
                |source: &Source| texts().any(|text| text.contains(&format!("{}#", source.path)));
            let is_learnt =
                proposal.kind == ProposalKind::Publication && self.sources.iter().any(cites);
            let all = proposal.files.len();
            proposal.files.retain(|file| !self.names.contains(&file.path));
            let has_more = proposal.files.iter().any(|file| path::is_note(&file.path));
            if is_learnt
                || proposal.files.len() < all && !has_more
                || self.names.contains(&proposal.path)
            {
                self.withdraw(&proposal);
            } else if proposal.files.len() < all {
                self.note_proposal(&proposal);
                proposal.save(&mut self.view)?;
            }
        }
        Ok(())
    }

    /// Work orders, batches and reviews that are about it, and the saved questions that a page answered.
    fn remove_records(&mut self, subject: &Subject) -> Result<(), Error> {
        let ids = self.sources.iter().map(|source| source.id.clone());
        let proposals =
            self.names.iter().filter(|file| path::is_proposal(file)).map(|it| Proposal::id_at(it));
        let about: HashSet<String> = ids
            .chain(proposals)
            .chain(subject.sessions.clone())
            .chain(self.names.clone())
            .collect();
        let is_about = |value: &Value| value.as_str().is_some_and(|text| about.contains(text));
        let view = &mut self.view;
        let records =
            ["queue", BATCHES, "reviews"].into_iter().flat_map(|name| view.record_files(name));
        for file in records.collect::<Vec<_>>() {
            let record: Value = view.load(&file).ok().flatten().unwrap_or_default();
            let listed = |field: &str| record[field].as_array().into_iter().flatten();
            let mut named = listed("notes").chain(listed("items").map(|item| &item["path"]));
            if is_about(&record["source"]) || is_about(&record["path"]) || named.any(is_about) {
                self.names.insert(file);
            }
        }
        let results: Vec<_> =
            Registry::of(view).sources.iter().flat_map(|source| source.results(view)).collect();
        for (file, mut result) in results {
            let all = result.questions.len();
            result.questions.retain(|question| !about.contains(&question.page));
            if result.questions.len() < all {
                view.store(&file, &result)?;
            }
        }
        Ok(())
    }

    fn strike_log_lines(&mut self, known: &Withdrawal) -> Result<(), Error> {
        let vault = self.view.vault.clone();
        let records = self
            .names
            .iter()
            .filter(|file| vault.is_in(Role::Ops, file) && file.contains("/sessions/"));
        self.withdrawal.forgotten.extend(records.map(|file| Key::Record(file).hash()));
        let goes = |record: &str| {
            [known, &self.withdrawal]
                .iter()
                .any(|it| it.forgotten.contains(&Key::Record(record).hash()))
        };
        let logs = logs::all(&self.view);
        logs.iter()
            .try_for_each(|(file, text)| logs::strike(&mut self.view, file, text, goes).map(drop))
    }
}

pub(super) fn is_in_vault(name: &str) -> bool {
    Reference::of_file(name).root == Root::ThisVault
}
