//! Scratch copies of a vault and a checkout, so that a trial changes nothing of the user's.
#![expect(clippy::disallowed_methods, reason = "it fills a temporary copy of the vault")]

use std::cell::Cell;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rutter_context::{Cause, Context, Environment, Error, TIMEOUT};
use rutter_core::path;
use rutter_core::prompt::Marked;
use rutter_corpus::{IndexWait, SearchSources};
use rutter_hosts::Host;
use rutter_recall::{Listener, Recipient, brief, moments};
use rutter_sessions::Archive;
use rutter_vault::device::Config;
use rutter_vault::git::Repo;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, git};
use tempfile::TempDir;

/// These would lead git from the copy back to the user's checkout.
const GIT_PLACES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
const DATA_HOME: &str = "XDG_DATA_HOME";

/// A temporary copy of a vault, with hooks and caches of its own.
pub(crate) struct Stage {
    /// Deletes everything when it is dropped.
    _scratch: TempDir,
    folder: PathBuf,
    vault: PathBuf,
    /// What hooks run in: the user's folder, with the copy as their vault and state of their own.
    hooks: Environment,
    config: Config,
    /// Agents keep the user's, since a client may store its login there.
    data_home: Option<OsString>,
    /// The user's vaults. If one lies in the checkout, it would give memory to every arm.
    originals: Vec<PathBuf>,
    sessions: Cell<usize>,
}

impl Stage {
    pub fn new(cx: &Context<'_>, original: &Vault, with_private: bool) -> Result<Self, Error> {
        let scratch = tempfile::tempdir().map_err(|error| Cause::Io.error(error))?;
        let real = dunce::canonicalize(scratch.path()).map_err(|error| Cause::Io.error(error))?;
        let folder = real.join("rutter-eval");
        disk::create_private_folder(&folder)?;
        let vault =
            folder.join("with").join(original.root().file_name().unwrap_or("vault".as_ref()));
        let private = original.root().join(original.folder(Role::Private));
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        copy_folder(original.root(), &vault, &|path| {
            !(is_hidden(path) && path.is_dir() || path == private && !with_private)
        })?;

        let mut hooks =
            Environment { vault: Some(vault.clone()), executable: None, ..cx.environment.clone() };
        let places = [
            ("RUTTER_MODELS", cx.environment.models_folder()?),
            ("XDG_CACHE_HOME", folder.join("cache")),
            (DATA_HOME, folder.join("data")),
        ];
        hooks.variables.extend(places.map(|(name, place)| (name.into(), place.into())));
        // It says where cited repositories lie, without which stale notes would pass for sound.
        let cited =
            |environment: &Environment| environment.data_folder().map(|data| data.join("cited"));
        copy_folder(&cited(cx.environment)?, &cited(&hooks)?, &|_| true)?;
        let mut config = cx.config.clone();
        if let Some((name, _)) = cx.config.known(original.root()) {
            config.vaults.entry(name.into()).and_modify(|known| known.path = vault.clone());
        }
        let originals =
            cx.project_vault_folder().into_iter().chain([original.root().into()]).collect();
        let data_home = cx.environment.variable(DATA_HOME).map(OsString::from);
        let stage = Self {
            _scratch: scratch,
            folder,
            vault,
            hooks,
            config,
            data_home,
            originals,
            sessions: Cell::new(0),
        };

        // The vectors are taken over, since making them again could take many minutes.
        let (theirs, ours) =
            (SearchSources::for_hooks(cx)?, SearchSources::for_hooks(&stage.context())?);
        for indexed in &ours.folders {
            if let Some(source) = theirs.folders.iter().find(|source| source.root == indexed.root) {
                let is_vectors = |path: &Path| {
                    path.file_name()
                        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"vectors"))
                };
                copy_folder(source.index.folder(), indexed.index.folder(), &is_vectors)?;
            }
        }
        Ok(stage)
    }

    fn context(&self) -> Context<'_> {
        Context::new(&self.hooks, self.config.clone())
    }

    /// What the hooks of a new session would put before `prompt`: the brief, and recalled passages.
    pub fn memory(&self, prompt: &str) -> Result<Marked, Error> {
        let cx = self.context();
        SearchSources::for_hooks(&cx)?.refresh(&cx, IndexWait::Patient(TIMEOUT))?;
        let repo = Repo::discover(&self.hooks.folder, Instant::now() + TIMEOUT);
        // Claude's brief may leave out what a vault's own hooks would say, and those do not run.
        let brief = brief::for_session(&cx, repo.as_ref(), Recipient::Session, Host::Codex, None)?;
        let session = format!("probe-{}", self.sessions.replace(self.sessions.get() + 1));
        let usage = Archive::of(&cx)?.usage(&session);
        let listener = Listener { host: Host::Codex, session: &session, usage: &usage };
        let recalled = moments::at_prompt(&cx, &listener, prompt, || repo)?.map(|told| told.text);
        Ok(brief.map(|given| given.text).into_iter().chain(recalled).collect())
    }

    pub fn has_note(&self, note: &str) -> bool {
        path::inside(note).is_some_and(|note| self.vault.join(note).is_file())
    }

    /// Does `work` while the vault lacks `note`.
    pub fn without<T>(
        &self,
        note: Option<&str>,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(note) = note.and_then(path::inside) else { return work() };
        let (place, aside) = (self.vault.join(note), self.folder.join("withheld"));
        disk::rename(&place, &aside)?;
        let outcome = work();
        disk::rename(&aside, &place)?;
        outcome
    }

    /// Where one agent runs: an empty folder or a new copy of the checkout, with the vault or none.
    pub fn agent(
        &self,
        with_vault: bool,
        with_checkout: bool,
    ) -> Result<(TempDir, Environment), Error> {
        let trial = tempfile::tempdir_in(&self.folder).map_err(|error| Cause::Io.error(error))?;
        let (mut folder, empty) = (trial.path().join("checkout"), trial.path().join("vault"));
        if let Some(root) = git::checkout_around(&self.hooks.folder).filter(|_| with_checkout) {
            self.copy_checkout(root, &folder)?;
            folder.extend(self.hooks.folder.strip_prefix(root));
        }
        disk::create_private_folder(&folder)?;
        disk::create_private_folder(&empty)?;
        let mut agent = Environment { folder: folder.clone(), ..self.hooks.clone() };
        let vault = if with_vault { self.vault.clone() } else { empty };
        agent
            .variables
            .extend([("PWD".into(), folder.into()), ("RUTTER_VAULT".into(), vault.into())]);
        agent
            .variables
            .retain(|name, _| name != DATA_HOME && !GIT_PLACES.iter().any(|place| name == place));
        // Nothing may outlive the scratch folder.
        agent.variables.insert("RUTTER_NO_BACKGROUND".into(), "1".into());
        agent.variables.extend(self.data_home.clone().map(|folder| (DATA_HOME.into(), folder)));
        Ok((trial, agent))
    }

    /// The files that git tracks or would, as they are now.
    fn copy_checkout(&self, root: &Path, copy: &Path) -> Result<(), Error> {
        let files = Repo::discover(root, Instant::now() + TIMEOUT).and_then(|repo| repo.files());
        let files = files.ok_or_else(|| {
            Cause::Git.error(format!("git cannot list the files of {}", root.display()))
        })?;
        let root = dunce::canonicalize(root).map_err(rutter_vault::Error::io("read", root))?;
        for file in files {
            let source = root.join(&file);
            let in_vault = |vault: &PathBuf| vault.starts_with(&root) && source.starts_with(vault);
            if !self.originals.iter().any(in_vault) {
                copy_file(&source, &copy.join(file))?;
            }
        }
        Ok(())
    }
}

/// A link to a file becomes a file, and one to a folder is left out, so nothing leads back.
fn copy_folder(from: &Path, to: &Path, wanted: &dyn Fn(&Path) -> bool) -> Result<(), Error> {
    disk::create_private_folder(to)?;
    for entry in
        fs::read_dir(from).into_iter().flatten().flatten().filter(|entry| wanted(&entry.path()))
    {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            copy_folder(&source, &target, wanted)?;
        } else {
            copy_file(&source, &target)?;
        }
    }
    Ok(())
}

fn copy_file(source: &Path, target: &Path) -> Result<(), Error> {
    if source.is_file() {
        disk::create_private_folder(target.parent().unwrap_or(target))?;
        fs::copy(source, target).map_err(rutter_vault::Error::io("copy", source))?;
    }
    Ok(())
}
