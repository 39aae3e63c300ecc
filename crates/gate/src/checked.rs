//! The only thing that is ever written to a vault: a change that has passed the checks for its purpose.
#![expect(clippy::disallowed_methods, reason = "a change is checked and written whole")]

use rutter_context::{Cause, Content, Context, Error, Pending, View, project};
use rutter_core::decode::{decode, encode_like};
use rutter_core::plan::{Change, Edit, Plan};
use rutter_core::{hash, path};
use rutter_evidence::judge::excerpt;
use rutter_vault::Vault;
use rutter_vault::settings::Role;

use crate::generated;
use crate::guard::Inspection;
use crate::proposal::ProposalKind;

/// A plan that may be written. Each way of making one has a check of its own.
pub(crate) struct Checked {
    plan: Plan,
    /// What it was made from, if `undo` is to reverse it.
    view: Option<View>,
}

/// Why a plan is written that no person reviews. Each purpose allows only some edits.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    /// `init`: new files and added lines.
    Setup,
    /// A session's record, its line in the log, and its project's page.
    Session,
    /// Files from a backup, all of them private.
    Restore,
}

impl Purpose {
    fn allows(self, vault: &Vault, Edit { path, change }: &Edit) -> bool {
        let removes = matches!(change, Change::Delete { .. });
        let is_record = vault.is_in(Role::Ops, path) || vault.is_in(Role::Projects, path);
        let hides_private = vault.is_private(path) && path::file_name(path) == ".gitignore";
        match self {
            Self::Setup => !removes && !matches!(change, Change::Replace { .. }),
            Self::Session => is_record || hides_private,
            Self::Restore => vault.is_private(path),
        }
    }
}

fn unreviewed(path: &str, reason: &str) -> Error {
    Cause::PathRefused.error(format!("`{reason}` may not change {path} without a review"))
}

impl Checked {
    /// A change to what the vault knows, with the excerpts and generated pages that follow from it.
    /// Also gives the warnings.
    pub fn knowledge(
        cx: &Context<'_>,
        view: &View,
        kind: ProposalKind,
        (actor, reason): (&str, &str),
    ) -> Result<(Self, Vec<String>), Error> {
        let warnings = Inspection::of(cx, view, kind)?.passed()?;
        let mut view = view.whole();
        excerpt::keep(&cx.for_all_projects(), &mut view)?;
        generated::renew(&mut view)?;
        Ok((Self { plan: plan(&view, actor, reason)?, view: Some(view) }, warnings))
    }

    /// The same for one of several changes that were inspected together. The generated pages are
    /// left to the last of them.
    pub fn inspected(
        cx: &Context<'_>,
        view: &View,
        inspection: Inspection,
        (actor, reason): (&str, &str),
    ) -> Result<(Self, Vec<String>), Error> {
        let (warnings, mut view) = (inspection.passed()?, view.whole());
        excerpt::keep(&cx.for_all_projects(), &mut view)?;
        Ok((Self { plan: plan(&view, actor, reason)?, view: Some(view) }, warnings))
    }

    /// rutter's own records and raw sources, which hold no claim. A note may be deleted, but not
    /// be written.
    pub fn bookkeeping(view: &View, actor: &str, reason: &str) -> Result<Self, Error> {
        let view = view.whole();
        let is_record = |file| {
            [Role::Ops, Role::Sources, Role::Inbox].iter().any(|role| view.vault.is_in(*role, file))
        };
        let is_claim = |(file, change): &(&str, &Pending)| {
            (path::is_note(file) || path::is_rows(file))
                && !matches!(change.new, Content::Gone)
                && !generated::is_at(&view, file)
        };
        match view.changes().filter(|(file, _)| !is_record(file)).find(is_claim) {
            Some((file, _)) => Err(unreviewed(file, reason)),
            None => Self::of_the_gate(&view, actor, reason),
        }
    }

    /// A change that only the gate has made: an undo, whose bytes were checked when they were first
    /// written, or a rejection.
    pub fn of_the_gate(view: &View, actor: &str, reason: &str) -> Result<Self, Error> {
        let view = view.whole();
        Ok(Self { plan: plan(&view, actor, reason)?, view: Some(view) })
    }

    pub fn for_purpose(vault: &Vault, purpose: Purpose, plan: Plan) -> Result<Self, Error> {
        match plan.edits.iter().find(|edit| !purpose.allows(vault, edit)) {
            Some(edit) => Err(unreviewed(&edit.path, &plan.reason)),
            None => Ok(Self { plan, view: None }),
        }
    }

    /// Has the receipt name the proposal that this decides.
    pub fn deciding(mut self, proposal: &str) -> Self {
        self.plan.proposal = Some(proposal.into());
        self
    }

    /// The same, with nothing kept for `undo`, and no file named in the receipt.
    pub fn for_good(self) -> Self {
        Self { view: None, plan: Plan { hides_paths: true, ..self.plan } }
    }

    pub fn parts(&self) -> (&Plan, Option<&View>) {
        (&self.plan, self.view.as_ref())
    }
}

/// The changes of `view`, which is whole, as a plan. Each file keeps its encoding and line ends.
fn plan(view: &View, actor: &str, reason: &str) -> Result<Plan, Error> {
    let mut plan = Plan::new(actor, reason);
    if view.changes().any(|(path, _)| view.vault.is_private(path)) {
        project::shield_private(&view.vault, &mut plan);
    }
    for (path, Pending { old, new, .. }) in view.changes() {
        let model = view.change_of(view.origin(path)).and_then(|change| change.old.as_deref());
        let bytes = match new {
            Content::Gone => None,
            Content::Bytes(bytes) => Some(bytes.clone()),
            Content::Text(text)
                if model.is_some_and(|old| decode(old).is_ok_and(|old| old == *text)) =>
            {
                model.map(Into::into)
            }
            Content::Text(text) => {
                Some(encode_like(model.unwrap_or_default(), text).map_err(|error| {
                    Cause::Encoding.error(format!("cannot write {path}: {error}"))
                })?)
            }
        };
        match (old, bytes) {
            (Some(old), Some(bytes)) => {
                plan.push(path, Change::Replace { expected: hash::sha256(old), bytes })
            }
            (Some(old), None) => plan.delete(path, old),
            (None, bytes) => plan.push(path, Change::Place { bytes: bytes.unwrap_or_default() }),
        }
    }
    Ok(plan)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use rutter_context::Environment;

    /// Runs `test` on a vault that accepts notes unasked, with a new `file` pending.
    pub fn with_new<T>(file: &str, charter: &str, test: impl Fn(&Context<'_>, &View) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("rutter.toml"), "policy.accept = ['note']").unwrap();
        std::fs::write(folder.path().join("CHARTER.md"), format!("---\n{charter}\n---\n")).unwrap();
        let (variables, vault) = (Default::default(), Some(folder.path().into()));
        let environment = Environment { variables, vault, ..Environment::of_process() };
        let cx = Context::new(&environment, Default::default());
        let mut view = View::open(&cx, &cx.vault().unwrap()).unwrap();
        view.put(file, "A claim.".into()).unwrap();
        test(&cx, &view)
    }

    #[test]
    fn bookkeeping_writes_no_claim() {
        let passes =
            |file| with_new(file, "", |_, view| Checked::bookkeeping(view, "", "").is_ok());
        assert_eq!(["ops/a.json", "sources/a.md", "inbox/a.md"].map(passes), [true; 3]);
        assert_eq!(["notes/a.md", "private/a.md", "facts/a.jsonl"].map(passes), [false; 3]);
    }

    #[test]
    fn each_purpose_allows_only_its_own_edits() {
        use Purpose::*;
        let vault = Vault::open(tempfile::tempdir().unwrap().path()).unwrap();
        let replace = || Change::Replace { expected: String::new(), bytes: Vec::new() };
        for (path, change, expected) in [
            ("notes/a.md", Change::Place { bytes: Vec::new() }, "[Setup]"),
            ("notes/a.md", replace(), "[]"),
            ("rutter.toml", replace(), "[]"),
            ("private/a.md", replace(), "[Restore]"),
            ("notes/a.md", Change::Delete { expected: String::new() }, "[]"),
            ("ops/log/a.md", replace(), "[Session]"),
        ] {
            let (edit, mut allowed) =
                (Edit { path: path.into(), change }, vec![Setup, Session, Restore]);
            allowed.retain(|purpose| purpose.allows(&vault, &edit));
            assert_eq!(format!("{allowed:?}"), expected, "{edit:?}");
        }
    }
}
