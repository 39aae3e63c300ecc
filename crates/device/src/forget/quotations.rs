//! What notes and proposals quote of a session.

use rutter_context::{Context, Error, ParsedNote, Projects};
use rutter_core::reference::{Part, Root};
use rutter_core::text::{fold, slug};
use rutter_core::{path, region};
use rutter_gate::{Proposal, ProposalKind};
use rutter_records::Fields;
use rutter_sessions::{Archive, Record};

use super::traces::Traces;

/// A line of a project's page is from a session if this many words in a row are.
const QUOTED_WORDS: usize = 5;
/// The regions of a project's page that `consolidate` writes.
const REGIONS: [&str; 3] = ["status", "steps", "lessons"];

fn words_of(archive: &Archive, id: &str) -> String {
    let pieces = archive.read(id, &Part::Whole).unwrap_or_default();
    pieces.iter().map(|piece| slug(&piece.text) + "-").collect()
}

impl Traces {
    pub(super) fn strike_quotations(&mut self, cx: &Context<'_>, id: &str) -> Result<(), Error> {
        let (archive, vault, mark) =
            (Archive::of(cx)?, self.view.vault.clone(), format!("session:{id}#"));
        let records: Vec<_> =
            self.names.iter().filter_map(|file| Record::read(&vault, file)).collect();
        let origin =
            archive.summary(id).ok().flatten().map(|summary| summary.origin).unwrap_or_default();
        let mut names: Vec<String> =
            records.iter().filter_map(|(_, project)| project.clone()).collect();
        names.extend(origin.project.into_iter().chain(origin.project_name).chain(origin.remotes));
        let projects = Projects::load(&vault);
        let pages: Vec<_> =
            names.iter().flat_map(|name| projects.named(name)).flat_map(|it| it.pages).collect();

        for mut proposal in
            Proposal::waiting(&self.view).into_iter().filter(|it| path::is_proposal(&it.path))
        {
            let is_of_project =
                pages.iter().any(|page| proposal.files.iter().any(|file| file.path == page.path))
                    || proposal
                        .project
                        .as_ref()
                        .is_some_and(|name| names.iter().any(|it| fold(it) == fold(name)));
            // A project's page does not say which session each of its lines is from, and is proposed again.
            if proposal.kind == ProposalKind::Project && proposal.order.is_some() && is_of_project {
                self.withdraw(&proposal);
            } else if proposal.to_text().contains(&mark) {
                let others = self.strike_from_proposal(&archive, &mut proposal, &mark)?;
                self.freed.extend(others);
            }
        }

        let quoting =
            self.view.notes_where(|file| !path::is_proposal(file) && !self.names.contains(file));
        let quoting: Vec<_> = quoting
            .filter(|(_, it)| it.text.contains(&mark))
            .map(|(file, it)| (file.to_owned(), it.text.clone()))
            .collect();
        for (file, text) in quoting {
            self.view.put(&file, without_quotation(&text, &mark))?;
            self.kept.push(file);
        }

        let subjects: Vec<String> =
            records.iter().flat_map(|(it, _)| &it.commits).map(|it| slug(&it.subject)).collect();
        let said = words_of(&archive, id) + &subjects.join("-");
        for page in pages {
            let Some(old) = self.view.text(&page.path) else { continue };
            let new = REGIONS.iter().fold(old.clone(), |text, name| {
                let lines: Vec<&str> = region::content(&text, name).lines().collect();
                let kept: Vec<&str> =
                    lines.iter().copied().filter(|line| !is_from(line, &said, &subjects)).collect();
                if kept == lines {
                    text.clone()
                } else {
                    region::fill(&text, name, &kept.join("\n"))
                }
            });
            self.view.put(&page.path, new)?;
        }
        Ok(())
    }

    /// The proposal stays if other sessions say all that it then says. If it goes, gives their turns.
    fn strike_from_proposal(
        &mut self,
        archive: &Archive,
        proposal: &mut Proposal,
        mark: &str,
    ) -> Result<Vec<String>, Error> {
        let (mut stands, mut turns) = (true, Vec::new());
        for file in &mut proposal.files {
            let Some(text) = file.text.as_mut().filter(|text| text.contains(mark)) else {
                continue;
            };
            let parsed = ParsedNote::of(&file.path, without_quotation(text, mark));
            let (own, others): (Vec<_>, Vec<_>) =
                parsed.citations().into_iter().partition(|it| it.written.contains(mark));
            let cited: Vec<_> = others.iter().filter_map(|one| one.reference()).collect();
            let sessions = cited.iter().filter(|one| one.root == Root::Session);
            let claim = slug(parsed.body().trim().lines().next().unwrap_or_default());
            let is_said_elsewhere =
                sessions.clone().any(|one| words_of(archive, &one.path).contains(&claim));
            // What a person or an agent wrote is not the session's, and only loses its citation.
            stands &= file.base.is_some()
                || is_said_elsewhere
                || proposal.actor != "rutter" && !cited.is_empty();
            turns.extend(sessions.map(ToString::to_string));
            let (mut fields, mut sources) =
                (Fields::default(), parsed.note.frontmatter.list("sources"));
            sources.retain(|source| own.iter().all(|one| one.written != *source));
            if sources.is_empty() {
                fields.unset("sources")
            } else {
                fields.set_list("sources", sources)
            }
            *text = fields.apply(&file.path, &parsed.text).unwrap_or(parsed.text);
        }
        if stands && !proposal.to_text().contains(mark) {
            self.note_proposal(proposal);
            return proposal.save(&mut self.view).map(|()| Vec::new());
        }
        self.withdraw(proposal);
        Ok(turns)
    }
}

/// Without the paragraphs in which mining quotes a turn that `mark` begins, and what it replied to.
fn without_quotation(text: &str, mark: &str) -> String {
    let (mut kept, mut is_quoting) = (Vec::new(), false);
    for paragraph in text.split("\n\n") {
        is_quoting = paragraph.starts_with("Said in ") && paragraph.contains(mark)
            || is_quoting && paragraph.starts_with("In reply to: ");
        match paragraph.strip_prefix("Also said in ").filter(|turns| turns.contains(mark)) {
            Some(turns) => {
                let others: Vec<_> = turns
                    .trim_end()
                    .trim_end_matches('.')
                    .split(", ")
                    .filter(|it| !it.contains(mark))
                    .collect();
                kept.extend(
                    (!others.is_empty()).then(|| format!("Also said in {}.", others.join(", "))),
                );
            }
            None => kept.extend((!is_quoting).then(|| paragraph.to_owned())),
        }
    }
    let new = kept.join("\n\n");
    if text.ends_with('\n') && !new.ends_with('\n') { new + "\n" } else { new }
}

/// Whether a generated line repeats what was `said`, or one of the commits' `subjects`.
fn is_from(line: &str, said: &str, subjects: &[String]) -> bool {
    let undated = line.rsplit_once(" (2").map_or(line, |(text, _)| text);
    let own = slug(undated.split_once(": ").map_or(undated, |(_, quoted)| quoted));
    let words: Vec<&str> = own.split('-').collect();
    subjects.contains(&own)
        || words.len() > 1
            && words.windows(QUOTED_WORDS.min(words.len())).any(|run| said.contains(&run.join("-")))
}
