//! A change to one of a host's files. All are worked out before any is written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rutter_context::{Cause, Context, Error, state};
use rutter_core::hash;
use rutter_hosts::{Found, Program, SettingsFile};
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `None` stands for a file that does not exist.
pub(super) struct Change<'a> {
    pub file: &'a SettingsFile,
    /// As [`Found::foreign`].
    pub foreign: bool,
    old: Option<String>,
    new: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Outcome {
    pub path: String,
    pub changed: bool,
    /// The file held nothing but rutter's part.
    pub removed: bool,
    pub backup: Option<String>,
}

impl<'a> Change<'a> {
    pub fn connecting(file: &'a SettingsFile, program: &Program) -> Result<Self, Error> {
        let (old, Found { foreign, .. }) = read(file)?;
        let new = file.connect(old.as_deref().unwrap_or_default(), program);
        Ok(Self { file, foreign, new: Some(new.map_err(|error| refusal(file, error))?), old })
    }

    pub fn disconnecting(
        cx: &Context<'_>,
        file: &'a SettingsFile,
        program: Option<&Program>,
    ) -> Result<Self, Error> {
        let (old, Found { foreign, .. }) = read(file)?;
        let text = old.as_deref().unwrap_or_default();
        let rest = file.disconnect(text).map_err(|error| refusal(file, error))?;
        let new = if rest == text {
            old.clone()
        } else if let Some(original) = program.and_then(|program| original(cx, file, text, program))
        {
            Some(original)
        } else if rest.is_empty() && file.path.is_symlink() {
            let is_json = file.path.extension().is_some_and(|extension| extension == "json");
            Some(if is_json { "{}\n".into() } else { rest })
        } else {
            Some(rest).filter(|rest| !rest.is_empty())
        };
        Ok(Self { file, foreign, old, new })
    }

    pub fn outcome(&self) -> Outcome {
        let (path, changed) = (self.file.path.display().to_string(), self.new != self.old);
        Outcome { path, changed, removed: changed && self.new.is_none(), backup: None }
    }

    fn write(&self, cx: &Context<'_>, private: bool) -> Result<Outcome, Error> {
        let (path, mut outcome) = (&self.file.path, self.outcome());
        if !outcome.changed {
            return Ok(outcome);
        }
        // A running host rewrites some of these files often.
        if disk::read(path)?.as_deref() != self.old.as_deref().map(str::as_bytes) {
            let message = format!("{} changed while rutter was editing it", path.display());
            return Err(Cause::Conflict.error(message).hint("run the command again"));
        }
        if let Some(old) = self.old.as_ref().filter(|_| self.file.is_shared()) {
            let folder = backups(cx, path)?;
            disk::create_private_folder(&folder)?;
            let time = cx.now().strftime("%Y%m%d-%H%M%S");
            let backup = folder.join(format!("{time}-{}.bak", disk::random_id(4)));
            disk::write(&backup, old.as_bytes())?;
            outcome.backup = Some(backup.display().to_string());
        }
        match &self.new {
            Some(new) => {
                MadeFolders::note(cx, path).and_then(|()| Ok(disk::write(path, new.as_bytes())?))?
            }
            None => remove_with_folders(cx, self.file)?,
        }
        if private && self.old.is_none() && self.file.is_shared() {
            keep_private(path)?;
        }
        Ok(outcome)
    }
}

/// With `private`, new settings files are for their owner alone: hosts go on to put keys in them.
pub(super) fn apply(
    cx: &Context<'_>,
    changes: &[Change<'_>],
    private: bool,
) -> Result<Vec<Outcome>, Error> {
    let finish = |error: Error| match error.hint {
        Some(_) => error,
        None => error.hint("once that is put right, run the command again to finish"),
    };
    changes.iter().map(|change| change.write(cx, private).map_err(finish)).collect()
}

pub(super) fn read(file: &SettingsFile) -> Result<(Option<String>, Found), Error> {
    let text = match disk::read(&file.path)?.map(String::from_utf8).transpose() {
        Ok(text) => text,
        Err(_) if file.is_shared() => return Err(refusal(file, "it is not saved as UTF-8")),
        // It is someone else's, and so is never written.
        Err(error) => Some(String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    let found = file.inspect(text.as_deref().unwrap_or_default());
    Ok((text, found.map_err(|error| refusal(file, error))?))
}

fn refusal(file: &SettingsFile, reason: impl std::fmt::Display) -> Error {
    Cause::SettingsUnreadable
        .error(format!("cannot use {}: {reason}", file.path.display()))
        .hint("nothing was changed; correct the file and try again")
}

/// Not beside the file, where backups would litter a repository, and settings may hold keys.
fn backups(cx: &Context<'_>, path: &Path) -> Result<PathBuf, Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let key = hash::short(path.as_os_str().as_encoded_bytes(), 8);
    let folder = format!("{}-{key}", name.trim_start_matches('.'));
    Ok(cx.environment.data_folder()?.join("host-settings").join(folder))
}

/// The backup from which connecting made `text`, if nothing else has changed the file since. Taking
/// our part out cannot tell whether the user had `{}`, `"hooks": {}` or no file.
fn original(
    cx: &Context<'_>,
    file: &SettingsFile,
    text: &str,
    program: &Program,
) -> Option<String> {
    let newest_first = disk::list(&backups(cx, &file.path).ok()?).into_iter().rev();
    newest_first.filter_map(|backup| std::fs::read_to_string(backup).ok()).find(|old| {
        file.inspect(old).is_ok_and(|found| found.hook_programs.is_empty() && !found.server)
            && old != text
            && file.connect(old, program).is_ok_and(|connected| connected == text)
    })
}

/// The folders that were not there before `connect`.
#[derive(Default, Serialize, Deserialize)]
struct MadeFolders {
    folders: BTreeSet<PathBuf>,
}

impl MadeFolders {
    fn file(cx: &Context<'_>) -> Result<PathBuf, Error> {
        Ok(cx.environment.data_folder()?.join("host-folders.json"))
    }

    fn load(cx: &Context<'_>) -> Result<Self, Error> {
        Ok(state::load(&Self::file(cx)?).ok().flatten().unwrap_or_default())
    }

    /// Before `file` is written.
    fn note(cx: &Context<'_>, file: &Path) -> Result<(), Error> {
        let absent: Vec<_> =
            file.ancestors().skip(1).take_while(|it| !it.exists()).map(PathBuf::from).collect();
        if absent.is_empty() {
            return Ok(());
        }
        let mut made = Self::load(cx)?;
        made.folders.extend(absent);
        state::write_unflushed(&Self::file(cx)?, &made)
    }
}

/// Also removes the folders that this leaves empty: those inside the host's own, and those that were
/// made for it.
fn remove_with_folders(cx: &Context<'_>, file: &SettingsFile) -> Result<(), Error> {
    disk::remove(&file.path)?;
    let made = MadeFolders::load(cx)?.folders;
    let is_ours = |folder: &&Path| {
        made.contains(*folder) || folder.starts_with(&file.folder) && *folder != file.folder
    };
    let _ = file.path.ancestors().skip(1).take_while(is_ours).try_for_each(std::fs::remove_dir);
    Ok(())
}

#[cfg(unix)]
fn keep_private(path: &Path) -> Result<(), Error> {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o600);
    Ok(std::fs::set_permissions(path, permissions)
        .map_err(rutter_vault::Error::io("protect", path))?)
}

#[cfg(not(unix))]
fn keep_private(_: &Path) -> Result<(), Error> {
    Ok(())
}
