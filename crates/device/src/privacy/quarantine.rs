//! Moves what was recorded of a project before a pattern made it private.

use rutter_context::{Context, Error, Page, Projects, View, kinds, project};
use rutter_core::path;
use rutter_core::plan::{Change, Plan};
use rutter_sessions::record;
use rutter_vault::settings::{PrivateRemotes, Role};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::Serialize;

/// Follows the path of a file that [`left_outside`] gives.
pub(super) const LEFT_OUTSIDE: &str = "belongs to a private project, but syncs; move it into \
                                       private/, or reject it if it is a proposal";

/// A project whose files were moved into `private/`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Moved {
    pub name: String,
    /// Where its page, records and receipts were.
    pub files: Vec<String>,
}

/// The pages outside `private/` that a pattern covers. A pattern that cannot be read keeps new
/// work private, but moves nothing: that would undo every project for a typing mistake.
pub(super) fn exposed<'a>(projects: &'a Projects, patterns: &PrivateRemotes) -> Vec<&'a Page> {
    let readable = patterns.readable();
    projects.pages().filter(|page| !page.private && readable.covers(&page.remotes)).collect()
}

/// The notes, tasks, rows and proposals outside `private/` that belong to a private project. They
/// are named and not moved, since other notes may link to them.
pub(super) fn left_outside(
    cx: &Context<'_>,
    vault: &Vault,
    projects: &Projects,
) -> Result<Vec<String>, Error> {
    if !projects.pages().any(|page| page.private) {
        return Ok(Vec::new());
    }
    let is_private = |name: &String| {
        let meant = projects.named(name);
        !meant.is_empty()
            && meant.iter().all(|project| project.pages.iter().all(|page| page.private))
    };
    let view = View::open(cx, vault)?;
    view.preload();
    let left = view.notes_where(|file| !vault.is_private(file)).filter(|(file, parsed)| {
        kinds::owners(file, &parsed.note.folded_fields()).iter().any(is_private)
    });
    Ok(left.map(|(file, _)| file.to_owned()).collect())
}

pub(crate) fn quarantine(
    vault: &Vault,
    patterns: &PrivateRemotes,
    actor: &str,
) -> Result<(Plan, Vec<Moved>), Error> {
    let (mut plan, mut moved) = (Plan::new(actor, "Move private projects out of git"), Vec::new());
    if patterns.is_empty() {
        return Ok((plan, moved));
    }
    let (ops, hidden) = (vault.folder(Role::Ops), vault.folder(Role::Private));
    let projects = Projects::load(vault);
    for page in exposed(&projects, patterns) {
        project::shield_private(vault, &mut plan);
        let records = format!("{ops}/{}/", record::folder_of(Some(&page.id)));
        let listing = vault.walk()?;
        let all = || listing.notes.iter().map(|note| &note.path).chain(&listing.attachments);
        let read =
            |file: &str| Ok::<_, Error>(disk::read(&vault.locate(file)?)?.unwrap_or_default());
        let mut files = vec![page.path.clone()];
        files.extend(all().filter(|file| file.starts_with(&records)).cloned());
        let marks: Vec<String> = files[1..].iter().map(|file| record::log_mark(file)).collect();
        for receipt in all().filter(|file| path::is_within(file, &format!("{ops}/receipts"))) {
            let text = String::from_utf8_lossy(&read(receipt)?).into_owned();
            if text.contains(&records) || text.contains(&page.path) {
                files.push(receipt.clone());
            }
        }
        for log in all().filter(|file| path::parent(file) == format!("{ops}/log")) {
            let text = String::from_utf8_lossy(&read(log)?).into_owned();
            for line in text.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))) {
                let heading = format!("# Sessions, {}\n\n", path::stem(log));
                plan.push(format!("{hidden}/{log}"), Change::Append { heading, line: line.into() });
            }
            plan.push(log, Change::Strike { marks: marks.clone() });
        }
        for file in &files {
            let (bytes, mut target) = (read(file)?, format!("{hidden}/{file}"));
            if disk::read(&vault.locate(&target)?)?.is_some_and(|there| there != bytes) {
                target = path::conflict_copy(&target, &rutter_core::hash::sha256(&bytes));
            }
            plan.delete(file, &bytes);
            plan.push(target, Change::Place { bytes });
        }
        moved.push(Moved { name: page.title.clone(), files });
    }
    Ok((plan, moved))
}
