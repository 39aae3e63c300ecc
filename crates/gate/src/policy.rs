//! What may be accepted unasked: the kinds that `[policy] accept` lists, as far as the charters
//! allow. A proposal is judged by the files that it changes, not by what it calls itself.

use rutter_context::{Context, Error, Projects, View, kinds};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::path;
use rutter_core::text::fold;
use rutter_records::Autonomy;
use rutter_vault::settings::{self, Role};

use crate::limits::{Limits, level};
use crate::proposal::{Proposal, ProposalKind};

/// What the policy decides about a proposal.
pub(crate) enum Verdict {
    Accept,
    /// With the reason, if the policy would have accepted it.
    Wait(Option<String>),
}

/// For changes that need no approval, such as a new source, which an agent at A0 still may not make.
pub fn refuse_if_read_only(cx: &Context<'_>, view: &View) -> Result<(), Error> {
    let limits = Limits::default();
    view.changes().try_for_each(|(file, _)| limits.admit_file(cx, &view.vault, file, None))
}

/// The old and the new value of a field of the changed `file`.
fn values(view: &View, file: &str, name: &str) -> [Option<String>; 2] {
    let old = view.change_of(file).and_then(|change| change.old_text());
    [old, view.text(file)].map(|text| Frontmatter::parse(&text?).word(name))
}

/// The first thing that `view` changes and that always needs a person.
pub(crate) fn reserved_change(view: &View) -> Option<String> {
    view.changes().find_map(|(file, _)| {
        let is_rules = kinds::is_charter(file) || kinds::is_house_rules(path::file_name(file));
        if is_rules || file == settings::FILE_NAME {
            return Some(file.to_owned());
        }
        // These decide which charters apply, and what is captured.
        let fields = ["area", "capture", "remotes"].map(|name| values(view, file, name));
        fields
            .iter()
            .any(|[old, new]| old != new)
            .then(|| format!("the settings of the project {file}"))
    })
}

pub(crate) fn consult(cx: &Context<'_>, view: &View, proposal: &Proposal) -> Verdict {
    let settings = view.vault.settings().filter(|_| cx.relies_on(&view.vault));
    let listed = settings.map(|settings| &settings.policy.accept);
    let is_listed = |kind: &str| {
        listed.is_some_and(|listed| listed.iter().any(|name| fold(name.trim()) == kind))
    };
    if !is_listed(&proposal.kind.name()) || proposal.kind == ProposalKind::Evolution {
        return Verdict::Wait(None);
    }
    let wait =
        |reason: String| Verdict::Wait(Some(format!("it waits for a person, since {reason}")));
    let mut needed =
        if proposal.kind == ProposalKind::Upkeep { Autonomy::A2 } else { Autonomy::A3 };
    if let Some(what) = reserved_change(view) {
        return wait(format!("it changes {what}"));
    }
    for (file, _) in view.changes() {
        let is_rule = view.vault.is_in(Role::Identity, file)
            || values(view, file, "type").contains(&Some("directive".into()));
        if is_rule && proposal.kind != ProposalKind::Upkeep {
            if !is_listed("directive") {
                return wait(format!("{file} is a standing rule"));
            }
            needed = Autonomy::A4;
        }
    }
    let allowed = autonomy(view, proposal);
    if allowed < needed {
        return wait(format!("it needs autonomy {needed} and the charters allow {allowed}"));
    }
    Verdict::Accept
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
                consult(cx, view, &Proposal::of(cx, view, Intent::new(kind, "A")).unwrap())
            });
            assert_eq!(
                matches!(verdict, Verdict::Accept),
                is_accepted,
                "{kind:?} {file} {charter}"
            );
        }
    }
}
