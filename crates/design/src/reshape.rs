//! From changed answers, or a newer rutter, to one proposal: what moves, and each generated file
//! merged with the user's edits.

use std::collections::BTreeMap;

use rutter_context::{Cause, Cx, Error, Links, Publish, Reply, Screen, View};
use rutter_core::path;
use rutter_core::text::{count, printable, slug};
use rutter_derive::{Answers, Design, File, Origin, SETTINGS, derive, merge};
use rutter_gate::{Gate, Intent, Migration, Moves, Outcome, Proposal, ProposalKind, check};
use rutter_records::{Entry, Fields, Manifest, Originals};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, settings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::describe::differences;

/// The roles whose folders may move. The others decide privacy, or are written to during a move.
const MOVABLE: [Role; 4] = [Role::Notes, Role::Inbox, Role::Sources, Role::Tasks];

/// A proposed change to the vault's design.
#[derive(Serialize, JsonSchema)]
pub struct Reshaped {
    /// How the design differs.
    changes: Vec<String>,
    #[serde(flatten)]
    outcome: Outcome,
}

/// The title and options of a proposal to change the design.
#[derive(Default)]
pub struct Request {
    pub title: String,
    /// Make again the generated files that were deleted.
    pub restore: bool,
    /// Observations that the change answers, and that so count for no further one.
    pub answered: Vec<String>,
    pub dry_run: bool,
}

impl Request {
    pub(crate) fn new(title: String, dry_run: bool) -> Self {
        Self { title, dry_run, ..Self::default() }
    }
}

/// The manifest, with the folders that `rutter.toml` really gives to the roles in its answers. A
/// vault that was set up by hand counts as adopted.
pub fn current(view: &View) -> Result<Manifest, Error> {
    let vault = &view.vault;
    if vault.settings().is_none() {
        return Err(Cause::NotInitialised
            .error(format!("{} has no rutter.toml", vault.root().display()))
            .hint("run `rutter init` there first"));
    }
    let folder = |role: Role| (role.name().to_owned(), vault.folder(role).to_owned());
    let mut manifest = match Manifest::load(view)? {
        Some(manifest) => manifest,
        None => {
            let answers = Answers {
                adopted: Some(Origin::Folder),
                folders: Role::ALL.map(folder).into(),
                ..Answers::default()
            };
            Manifest {
                design: derive(&answers)?.0,
                former_folders: BTreeMap::new(),
                files: BTreeMap::new(),
            }
        }
    };
    for (role, folder) in Role::ALL.map(folder) {
        let was = manifest.design.folders.insert(role.clone(), folder.clone());
        let Some(was) = was.filter(|was| *was != folder) else { continue };
        let by_hand = Moves(vec![(format!("{was}/"), format!("{folder}/"))]);
        for entry in manifest.files.values_mut().filter(|entry| !view.exists(&entry.path)) {
            entry.path = by_hand.of(&entry.path);
        }
        manifest.design.answers.folders.insert(role, folder);
    }
    // Only an adopted folder may have its roles anywhere. It keeps the parts that it has.
    let Design { answers, features, .. } = &mut manifest.design;
    if answers.adopted.is_none() && derive(answers).is_err() {
        (answers.adopted, answers.features) = (Some(Origin::Folder), features.clone());
    }
    Ok(manifest)
}

/// Whether this rutter would generate other files from the same answers.
pub fn is_behind(manifest: &Manifest) -> bool {
    let differs =
        |file: &File| manifest.files.get(&file.id).is_some_and(|entry| entry.is_edited(&file.text));
    derive(&manifest.design.answers).is_ok_and(|(_, files)| files.iter().any(differs))
}

/// Former folders that have files, each with its role: another machine wrote them before it had
/// synced, or they lie in `private/`, which a sync does not move.
pub fn strays<'a>(vault: &Vault, manifest: &'a Manifest) -> Vec<(&'a String, &'a String)> {
    let has_files =
        |folder: &str| vault.locate(folder).is_ok_and(|at| !disk::files_below(&at).is_empty());
    let is_stray = |(folder, _): &(&String, &String)| {
        Role::ALL.iter().all(|role| !path::is_within(vault.folder(*role), folder))
            && (has_files(folder)
                || has_files(&format!("{}/{folder}", vault.folder(Role::Private))))
    };
    manifest.former_folders.iter().filter(is_stray).collect()
}

/// `change` is given the vault as it is, and its design.
pub fn propose(
    cx: &Cx<'_, Publish>,
    request: Request,
    change: impl FnOnce(&View, &Design, &mut Answers) -> Result<(), Error>,
) -> Result<Reshaped, Error> {
    let vault = cx.writable_vault()?;
    let (gate, mut view) = Gate::begin(cx, &vault)?;
    let before = View::open(cx, &vault)?;
    let (old, originals) = (current(&before)?, Manifest::originals(&before)?);
    let mut answers = old.design.answers.clone();
    change(&before, &old.design, &mut answers)?;
    let (design, files) = derive(&answers)?;

    let mut work = Work {
        before: &before,
        old: &old,
        originals: &originals,
        restore: request.restore,
        notices: Vec::from_iter(answers.redaction()),
    };
    let migration = work.migration(&design, &files)?;
    migration.apply(&mut view, "")?;
    let mut placed = Vec::new();
    for file in &files {
        placed.extend(work.place(&mut view, &migration.moves, file)?.map(|at| (file, at)));
    }
    work.retire(&mut view, &migration.moves, &files)?;
    let settings = view.text(settings::FILE_NAME).unwrap_or_default();
    let with_roles = design
        .folders
        .iter()
        .try_fold(settings.clone(), |text, (role, folder)| merge::with_role(&text, role, folder));
    view.put(settings::FILE_NAME, with_roles.unwrap_or(settings))?;
    view.follow_settings()?;

    let mut former = old.former_folders.clone();
    former.extend(MOVABLE.map(|role| (vault.folder(role).to_owned(), role.name().to_owned())));
    former.retain(|folder, _| !design.folders.values().any(|now| now == folder));
    for (file, text) in Manifest::records(&design, former, &placed) {
        view.put(&file, text)?;
    }
    for file in &request.answered {
        let mut fields = Fields::default();
        fields.set("status", Some("implemented"));
        view.put(file, fields.apply(file, &view.text(file).unwrap_or_default())?)?;
    }
    work.remark(&view, &design);
    let intent = Intent {
        migration,
        dry_run: request.dry_run,
        ..Intent::new(ProposalKind::Evolution, request.title)
    };
    let mut outcome = gate.propose(view, intent)?;
    let rival = Proposal::waiting(&before).into_iter().find(|other| {
        other.kind == ProposalKind::Evolution
            && outcome.id.as_ref().is_some_and(|id| *id != other.id)
    });
    work.notices.extend(rival.map(|other| {
        format!(
            "{} also changes the design; once one is accepted, the other must be proposed again",
            other.id
        )
    }));
    outcome.notices.extend(work.notices);
    Ok(Reshaped { changes: differences(&old.design, &design), outcome })
}

struct Work<'a> {
    before: &'a View,
    old: &'a Manifest,
    originals: &'a Originals,
    restore: bool,
    notices: Vec<String>,
}

impl Work<'_> {
    fn migration(&self, design: &Design, files: &[File]) -> Result<Migration, Error> {
        let (vault, mut folders) = (&self.before.vault, Moves::default());
        for role in Role::ALL {
            let (from, to) = (vault.folder(role), &design.folders[role.name()]);
            let refuse = |reason: &str, remedy: &str| {
                Err(Cause::PathRefused
                    .error(format!("{from}/ cannot become {to}/: {reason}"))
                    .hint(remedy))
            };
            if from == to {
                continue;
            } else if !MOVABLE.contains(&role) || from.is_empty() || from.starts_with('.') {
                return refuse(
                    "rutter does not move that folder",
                    "move it yourself, and change [roles] in rutter.toml",
                );
            } else if Role::ALL.iter().any(|other| {
                *other != role
                    && path::is_within(to, &design.folders[other.name()])
                    && !design.folders[other.name()].is_empty()
            }) {
                return refuse("that lies in another role's folder", "choose another name");
            } else if !self.old.former_folders.contains_key(to)
                && Role::ALL.iter().all(|other| !path::is_within(to, vault.folder(*other)))
                && self.before.paths().any(|file| path::is_within(file, to))
            {
                return refuse(
                    "that folder holds other files",
                    &format!("move them first, or set folders.{}", role.name()),
                );
            }
            folders.0.push((format!("{from}/"), format!("{to}/")));
        }
        for (folder, role) in strays(vault, self.old) {
            let now = design.folders.get(role).filter(|now| *now != folder);
            folders.0.extend(now.map(|now| (format!("{folder}/"), format!("{now}/"))));
        }
        let mut moves = folders.clone();
        for file in files {
            let Some(entry) =
                self.old.files.get(&file.id).filter(|entry| self.before.exists(&entry.path))
            else {
                continue;
            };
            // One that the user has moved stays there, unless its generated name changes too.
            let generated_at =
                self.originals.files.get(&file.id).map_or(&entry.path, |original| &original.path);
            if folders.of(generated_at) != file.path && folders.of(&entry.path) != file.path {
                moves.0.push((entry.path.clone(), file.path.clone()));
            }
        }
        let of_domains = design.answers.domains.iter().filter_map(|new| {
            let mut earlier = self.old.design.answers.domains.iter();
            let old = earlier.find(|old| slug(&old.name) == slug(&new.name))?;
            Some((slug(&old.note), slug(&new.note)))
        });
        let retypes =
            [(self.old.design.note_type(), design.note_type())].into_iter().chain(of_domains);
        Ok(Migration { moves, retypes: retypes.filter(|(old, new)| old != new).collect() })
    }

    /// Brings one file up to date, and gives its place, unless that holds a file of the user's.
    fn place(
        &mut self,
        view: &mut View,
        moves: &Moves,
        file: &File,
    ) -> Result<Option<String>, Error> {
        let entry = self.old.files.get(&file.id);
        let known_at = entry
            .map(|entry| entry.path.as_str())
            .or((file.id == SETTINGS).then_some(settings::FILE_NAME));
        let Some(own) = known_at.and_then(|at| self.before.text(at)) else {
            // A proposal may not write git's rules; the gate adds those that it needs.
            let is_rules = [".gitignore", ".gitattributes"].contains(&path::file_name(&file.path));
            let is_there = view.exists(&file.path)
                || file.text.is_empty() && view.exists(path::parent(&file.path));
            if !is_there && !is_rules && (entry.is_none() || self.restore) {
                view.put(&file.path, file.text.clone())?;
            } else if entry.is_none() {
                return Ok(None);
            }
            return Ok(Some(file.path.clone()));
        };
        let at = entry.map_or_else(|| file.path.clone(), |entry| moves.of(&entry.path));
        let base = self.originals.files.get(&file.id).map(|original| original.text.as_str());
        let merged = match (base, view.text(&at).unwrap_or_default()) {
            (_, _) if entry.is_some_and(|entry| !entry.is_edited(&file.text)) => {
                return Ok(Some(at));
            }
            (_, _) if entry.is_some_and(|entry| !entry.is_edited(&own)) => {
                Some(merge::Merged { text: file.text.clone(), kept_own: false })
            }
            (base, now) if file.id == SETTINGS => {
                merge::settings(base.unwrap_or_default(), &now, &file.text)
            }
            (base, now) => base.map(|base| merge::text(base, &now, &file.text)),
        };
        if merged.as_ref().is_none_or(|merged| merged.kept_own) {
            self.notices
                .push(format!("{at}: where you had changed the same words, yours are kept"));
        }
        merged.into_iter().try_for_each(|merged| view.put(&at, merged.text))?;
        Ok(Some(at))
    }

    /// Removes what is no longer generated, unless the user has edited it or a note links to it.
    fn retire(&mut self, view: &mut View, moves: &Moves, files: &[File]) -> Result<(), Error> {
        let outdated =
            self.old.files.iter().filter(|(id, _)| files.iter().all(|file| file.id != **id));
        let edited = |(_, entry): (_, &Entry)| {
            Some((moves.of(&entry.path), entry.is_edited(&self.before.text(&entry.path)?)))
        };
        let outdated: BTreeMap<String, bool> = outdated
            .filter_map(edited)
            .filter(|(at, _)| files.iter().all(|file| file.path != *at))
            .collect();
        let links = Links::new(view);
        let staying = view.notes_where(|file| {
            !outdated.is_empty() && outdated.get(file) != Some(&false) && !path::is_proposal(file)
        });
        let linked: Vec<String> = staying
            .flat_map(|(file, parsed)| {
                parsed
                    .note
                    .links
                    .iter()
                    .filter_map(|link| links.target(file, link))
                    .collect::<Vec<_>>()
            })
            .filter(|target| outdated.contains_key(*target))
            .map(Into::into)
            .collect();
        drop(links);
        for (at, is_edited) in outdated {
            let reason = match (is_edited, linked.contains(&at)) {
                (false, false) => {
                    view.remove(&at)?;
                    continue;
                }
                (true, _) => "you have edited it",
                (_, true) => "notes link to it",
            };
            self.notices
                .push(format!("{at} is no longer part of the design, and stays since {reason}"));
        }
        Ok(())
    }

    fn remark(&mut self, view: &View, design: &Design) {
        self.notices.extend(
            design.warnings.iter().filter(|new| !self.old.design.warnings.contains(new)).cloned(),
        );
        if view.changes().any(|(file, _)| path::is_template(file)) {
            let more =
                check::schema_breakers(view).saturating_sub(check::schema_breakers(self.before));
            self.notices.extend((more > 0).then(|| {
                format!(
                    "{} would break the new schema; `rutter check` will say how",
                    count(more, "note")
                )
            }));
        }
    }
}

impl Reply for Reshaped {
    fn render(&self, screen: &Screen) -> String {
        let changes: String =
            self.changes.iter().map(|line| screen.indent(&printable(line), "") + "\n").collect();
        let gap = if changes.is_empty() { "" } else { "\n" };
        changes + gap + &self.outcome.render(screen)
    }

    fn notices(&self) -> Vec<String> {
        self.outcome.notices()
    }
}
