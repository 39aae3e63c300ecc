//! What may be accepted unasked: the kinds that `[policy] accept` lists, as far as the charters
//! allow. A proposal is judged by the files that it changes, not by what it calls itself.

use rutter_context::{Cause, Context, Error, Projects, View, kinds};
use rutter_core::note::Note;
use rutter_core::path;
use rutter_core::text::fold;
use rutter_records::{Autonomy, Charter};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, settings};

use crate::proposal::{Proposal, ProposalKind};

/// What the policy decides about a proposal.
pub(crate) enum Verdict {
    Accept,
    /// With the reason, if the policy would have accepted it.
    Wait(Option<String>),
}

fn read_only() -> Error {
    Cause::Autonomy
        .error("a charter sets autonomy A0 here, so an agent may only read the vault")
        .hint("tell the user what you would have kept")
}

/// For changes that need no approval, such as a new source, which an agent at A0 still may not make.
pub fn refuse_if_read_only(cx: &Context<'_>, view: &View) -> Result<(), Error> {
    let vault = &view.vault;
    let is_closed = |file: &str| level(vault, file, &[], vault.is_private(file)) == Autonomy::A0;
    if cx.environment.is_agent() && view.changes().any(|(file, _)| is_closed(file)) {
        return Err(read_only());
    }
    Ok(())
}

/// Refuses an agent's proposal where a charter allows only reading.
pub(crate) fn consult(
    cx: &Context<'_>,
    view: &View,
    proposal: &Proposal,
) -> Result<Verdict, Error> {
    let allowed = autonomy(view, proposal);
    if allowed == Autonomy::A0 && cx.environment.is_agent() {
        return Err(read_only());
    }
    let settings = view.vault.settings().filter(|_| cx.relies_on(&view.vault));
    let listed = settings.map(|settings| &settings.policy.accept);
    let is_listed =
        |kind: &str| listed.is_some_and(|listed| listed.iter().any(|name| name == kind));
    if !is_listed(&proposal.kind.name()) || proposal.kind == ProposalKind::Evolution {
        return Ok(Verdict::Wait(None));
    }
    let wait =
        |reason: String| Ok(Verdict::Wait(Some(format!("it waits for a person, since {reason}"))));
    let mut needed =
        if proposal.kind == ProposalKind::Upkeep { Autonomy::A2 } else { Autonomy::A3 };
    for (file, change) in view.changes() {
        if kinds::is_charter(file)
            || kinds::is_house_rules(path::file_name(file))
            || file == settings::FILE_NAME
        {
            return wait(format!("it changes {file}"));
        }
        let notes = [change.old_text(), view.text(file)]
            .map(|text| Note::parse(file, &text.unwrap_or_default()));
        let values = |name: &str| {
            notes.each_ref().map(|note| note.frontmatter.text(name).map(|value| fold(&value)))
        };
        // These decide which charters apply, and what is captured.
        if ["area", "capture", "remotes"].into_iter().map(values).any(|[old, new]| old != new) {
            return wait(format!("it changes the settings of the project {file}"));
        }
        let is_rule = view.vault.is_in(Role::Identity, file)
            || values("type").contains(&Some("directive".into()));
        if is_rule && proposal.kind != ProposalKind::Upkeep {
            if !is_listed("directive") {
                return wait(format!("{file} is a standing rule"));
            }
            needed = Autonomy::A4;
        }
    }
    if allowed < needed {
        return wait(format!("it needs autonomy {needed} and the charters allow {allowed}"));
    }
    Ok(Verdict::Accept)
}

/// The lowest level of the charters above any changed file, and above the project's area.
fn autonomy(view: &View, proposal: &Proposal) -> Autonomy {
    let (vault, projects) = (&view.vault, Projects::load(&view.vault));
    let named = proposal.project.iter().flat_map(|name| projects.named(name));
    let pages = named.flat_map(|project| project.pages);
    let areas: Vec<String> = pages.filter_map(|page| page.area()).collect();
    let is_private = vault.is_private(&proposal.path);
    let level = |file: &str| level(vault, file, &areas, is_private);
    let content = proposal.files.iter().filter(|file| !file.path.ends_with(".json"));
    content.map(|file| level(&file.path)).min().unwrap_or_else(|| level(""))
}

/// The lowest level of the charters above `file` and above `areas`.
fn level(vault: &Vault, file: &str, areas: &[String], is_private: bool) -> Autonomy {
    let below = file.strip_prefix(&format!("{}/", vault.folder(Role::Private))).unwrap_or(file);
    let folders = areas.iter().map(String::as_str).chain([path::parent(below)]);
    let chain: Vec<Charter> =
        folders.flat_map(|folder| Charter::chain(vault, folder, is_private)).collect();
    Autonomy::of(&chain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checked::tests::with_new;
    use crate::proposal::Intent;

    #[test]
    fn only_a_listed_kind_within_the_charters_autonomy_is_accepted() {
        for (kind, file, charter, is_accepted) in [
            (ProposalKind::Note, "notes/a.md", "autonomy: A3", true),
            (ProposalKind::Note, "notes/a.md", "autonomy: A2", false),
            (ProposalKind::Task, "notes/a.md", "autonomy: A4", false),
            (ProposalKind::Note, "notes/CHARTER.md", "autonomy: A4", false),
            (ProposalKind::Note, "AGENTS.md", "autonomy: A4", false),
        ] {
            let verdict = with_new(file, charter, |cx, view| {
                consult(cx, view, &Proposal::of(cx, view, Intent::new(kind, "A")).unwrap()).unwrap()
            });
            assert_eq!(
                matches!(verdict, Verdict::Accept),
                is_accepted,
                "{kind:?} {file} {charter}"
            );
        }
    }
}
