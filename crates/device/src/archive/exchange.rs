//! One exchange with the archive's remote. A device's branch holds `SESSION/VERSION.age` for each
//! session that ran on it, and `forgotten/VERSION.age`, the hashes of all that it knows to be forgotten.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use rutter_context::{
    Context, Cx, Error, Projects, Publish, Reply, Screen, TIMEOUT, Unit, background, state,
};
use rutter_core::text::{count, fold};
use rutter_corpus::history;
use rutter_sessions::{Archive, Marker, Summary, archive};
use rutter_vault::disk::{self, Lock};
use rutter_vault::git::{Branches, Files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cipher::Cipher;
use crate::forget;

const FORGOTTEN: &str = "forgotten/";
/// Bounds the memory that a first exchange takes, and what a broken connection costs.
const COMMIT_BYTES: usize = 16 << 20;

/// What `archive link` was told.
#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    pub url: String,
    /// The name of this device's branch.
    pub device: String,
    /// The private projects whose sessions are sent.
    pub private: Vec<String>,
}

fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("archive-remote"))
}

impl Settings {
    pub fn file(cx: &Context<'_>) -> Result<PathBuf, Error> {
        Ok(folder(cx)?.join("link.json"))
    }

    pub fn load(cx: &Context<'_>) -> Result<Option<Self>, Error> {
        state::load(&Self::file(cx)?)
    }

    pub fn save(&self, cx: &Context<'_>) -> Result<(), Error> {
        state::save(&Self::file(cx)?, self)
    }
}

/// Names of files of the remote, or hashes that are barred.
#[derive(Default, Serialize, Deserialize)]
struct Names {
    names: BTreeSet<String>,
}

/// How many sessions went each way.
#[derive(Default, Serialize, JsonSchema)]
pub struct Exchanged {
    sent: usize,
    received: usize,
    /// Sessions that another machine had forgotten, and that are now gone from this one.
    forgotten: usize,
    /// Sessions of private projects, which stay here.
    held_back: usize,
    /// What could not be read.
    faults: Vec<String>,
}

/// The remote as it has just been fetched.
pub(super) struct Exchange<'a> {
    cx: Cx<'a, Publish>,
    pub settings: Settings,
    git: Branches,
    devices: BTreeMap<String, Files>,
    projects: Projects,
    _only_one: Lock,
}

impl<'a> Exchange<'a> {
    pub fn fetch(
        cx: &'a Cx<'a, Publish>,
        settings: Settings,
        time: Duration,
    ) -> Result<Self, Error> {
        let folder = folder(cx)?;
        disk::create_private_folder(&folder)?;
        let lock = Lock::acquire(&folder.join("lock"), time)?.ok_or(rutter_vault::Error::Busy)?;
        let git = Branches::open(&folder, &settings.url, time)?;
        let projects = cx.home_vault_if_any()?.as_ref().map(Projects::load).unwrap_or_default();
        #[expect(
            clippy::disallowed_methods,
            reason = "it moves the sessions of every project, and replies with counts"
        )]
        let cx = cx.for_all_projects();
        Ok(Self { cx, devices: git.fetch()?, settings, git, projects, _only_one: lock })
    }

    pub fn has_devices(&self) -> bool {
        !self.devices.is_empty()
    }

    fn lists_of_forgotten(&self) -> impl Iterator<Item = (&String, &String)> {
        self.devices.values().flatten().filter(|(path, _)| path.starts_with(FORGOTTEN))
    }

    pub fn require_key(&self, cipher: &Cipher) -> Result<(), Error> {
        let Some((_, id)) = self.lists_of_forgotten().next() else { return Ok(()) };
        let opened = cipher.open::<Names>("the sessions on that remote", &self.git.read(id)?);
        opened.map(drop).map_err(|error| {
            error.hint("give archive-key.txt of a machine that is linked to it, with --key FILE")
        })
    }

    /// A name that matches nothing would keep the sessions at home without a word.
    pub fn require_known_projects(&self) -> Result<(), Error> {
        let summaries = Archive::of(&self.cx)?.summaries();
        let is_known = |name: &&String| {
            !self.projects.named(name).is_empty()
                || summaries.iter().any(|one| self.is_of(one, name))
        };
        match self.settings.private.iter().find(|name| !is_known(name)) {
            Some(name) => Err(Error::usage(format!("there is no project `{name}`"))
                .hint("`rutter sessions` names each session's project")),
            None => Ok(()),
        }
    }

    fn is_of(&self, Summary { origin, .. }: &Summary, name: &str) -> bool {
        let pages = self.projects.named(name).into_iter().flat_map(|project| project.pages);
        let mut names: Vec<String> = pages.flat_map(|page| page.sure_names()).collect();
        // A folder's name tells a project only where it has no page, since namesakes share it.
        let bare = origin
            .project_name
            .iter()
            .filter(|_| names.is_empty())
            .map(|it| fold(it))
            .collect::<Vec<_>>();
        names.push(fold(name));
        origin
            .project
            .iter()
            .chain(origin.remotes.first())
            .map(|it| fold(it))
            .chain(bare)
            .any(|it| names.contains(&it))
    }

    pub fn run(self, cipher: &Cipher, all: bool) -> Result<Exchanged, Error> {
        let (cx, mut reply) = (&self.cx, Exchanged::default());
        let archive = Archive::of(cx)?;
        archive.catch_up_briefly(cx);
        // It lies in the archive, so that an archive that was lost is filled again.
        let taken_file = archive.folder().join(".taken");
        let taken: Names = state::load(&taken_file)?.unwrap_or_default();
        let mut now_taken = Names::default();
        self.forget(cipher, &archive, &mut reply)?;
        self.receive(cipher, &archive, (&taken, &mut now_taken), &mut reply)?;
        disk::create_private_folder(archive.folder())?;
        state::save(&taken_file, &now_taken)?;
        if reply.received > 0 {
            history::index_sessions(cx, TIMEOUT)?;
            if all && cx.home_folder().is_ok() {
                background::request_capture(cx)?;
            }
        }
        self.send(cipher, &archive, all, &mut reply)?;
        Ok(reply)
    }

    fn forget(
        &self,
        cipher: &Cipher,
        archive: &Archive,
        reply: &mut Exchanged,
    ) -> Result<(), Error> {
        let barred: HashSet<String> = archive.barred().into_iter().collect();
        for (path, id) in self.lists_of_forgotten() {
            match cipher.open::<Names>(path, &self.git.read(id)?) {
                Ok(Names { names }) => {
                    let is_new = |name: &&String| {
                        !barred.contains(*name) && name.chars().all(|c| c.is_ascii_alphanumeric())
                    };
                    names.iter().filter(is_new).try_for_each(|name| archive.bar(name))?;
                }
                Err(error) => reply.faults.push(error.message),
            }
        }
        let sessions: BTreeSet<String> =
            archive.ids().into_iter().filter(|id| archive.is_forgotten(id)).collect();
        reply.forgotten = sessions.len();
        if sessions.is_empty() { Ok(()) } else { forget::sessions(&self.cx, sessions) }
    }

    fn path_of(cipher: &Cipher, archive: &Archive, summary: &Summary) -> String {
        let version = format!("{} {}", summary.id, archive.version_of(summary));
        format!("{}/{}.age", cipher.name(&archive::barred_name(&summary.id)), cipher.name(&version))
    }

    /// This device's own branch counts too, in case it has lost its archive.
    fn receive(
        &self,
        cipher: &Cipher,
        archive: &Archive,
        (before, taken): (&Names, &mut Names),
        reply: &mut Exchanged,
    ) -> Result<(), Error> {
        let own: HashSet<String> =
            archive.summaries().iter().map(|one| Self::path_of(cipher, archive, one)).collect();
        let files =
            self.devices.values().flatten().filter(|(path, _)| !path.starts_with(FORGOTTEN));
        let (known, new): (Vec<_>, Vec<_>) =
            files.partition(|(path, _)| before.names.contains(*path) || own.contains(*path));
        taken.names.extend(known.into_iter().map(|(path, _)| path.clone()));
        for (number, (path, id)) in new.iter().enumerate() {
            match cipher.open(path, &self.git.read(id)?) {
                Ok(parcel) => {
                    let _lock = archive.lock(TIMEOUT)?;
                    reply.received += usize::from(archive.take(parcel)?);
                    taken.names.insert((*path).clone());
                }
                Err(error) => reply.faults.push(error.message),
            }
            self.cx.environment.report("Receiving sessions", Unit::Items, number + 1, new.len());
        }
        Ok(())
    }

    fn send(
        &self,
        cipher: &Cipher,
        archive: &Archive,
        all: bool,
        reply: &mut Exchanged,
    ) -> Result<(), Error> {
        let (cx, device) = (&self.cx, &self.settings.device);
        let there: HashSet<&String> = self.devices.values().flat_map(Files::keys).collect();
        let own = self.devices.get(device).cloned().unwrap_or_default();
        let versions_in = |folder: &str| {
            let files = own.range(folder.to_owned()..).map(|(path, _)| path);
            files
                .take_while(|path| path.starts_with(folder))
                .map(|path| (path.clone(), None))
                .collect::<Vec<_>>()
        };
        let (mut changes, barred) =
            (Vec::new(), Names { names: archive.barred().into_iter().collect() });
        let list = format!(
            "{FORGOTTEN}{}.age",
            cipher.name(&Vec::from_iter(barred.names.clone()).concat())
        );
        if !own.contains_key(&list) {
            changes.extend(versions_in(FORGOTTEN));
            changes.push((list, Some(cipher.seal(&barred)?)));
        }
        // A file's folder is named by the hash under which its session would be barred.
        barred
            .names
            .iter()
            .for_each(|name| changes.extend(versions_in(&format!("{}/", cipher.name(name)))));

        let markers =
            Marker::all(cx)?.into_iter().filter(|marker| !all && marker.open_since().is_some());
        let running: HashSet<String> =
            markers.map(|marker| archive::id_of(&marker.session)).collect();
        let mut summaries = archive.summaries();
        summaries.retain(|one| one.machine.is_none());
        for (number, summary) in summaries.iter().enumerate() {
            let path = Self::path_of(cipher, archive, summary);
            let earlier = versions_in(path.split_inclusive('/').next().unwrap_or_default());
            if archive.is_private_at(&summary.origin)
                && !self.settings.private.iter().any(|name| self.is_of(summary, name))
            {
                reply.held_back += 1;
                changes.extend(earlier);
            } else if !there.contains(&path) && !running.contains(&summary.id) {
                let parcel = archive
                    .lock(TIMEOUT)
                    .and_then(|_lock| archive.parcel(&summary.id, &cx.machine()))?;
                if let Some(parcel) = parcel {
                    changes.extend(earlier);
                    changes.push((path, Some(cipher.seal(&parcel)?)));
                    reply.sent += 1;
                }
            }
            if changes.iter().flat_map(|(_, bytes)| bytes).map(Vec::len).sum::<usize>()
                > COMMIT_BYTES
            {
                self.git.append(device, &std::mem::take(&mut changes))?;
            }
            cx.environment.report("Sending sessions", Unit::Items, number + 1, summaries.len());
        }
        if changes.is_empty() { Ok(()) } else { Ok(self.git.append(device, &changes)?) }
    }
}

impl Reply for Exchanged {
    fn render(&self, _: &Screen) -> String {
        let steps = [("sent", self.sent), ("received", self.received), ("forgot", self.forgotten)];
        let done: Vec<String> = steps
            .iter()
            .filter(|step| step.1 > 0)
            .map(|(verb, number)| format!("{verb} {}", count(*number, "session")))
            .collect();
        let done = if done.is_empty() { "up to date".into() } else { done.join(", ") };
        let held = (self.held_back > 0)
            .then(|| format!("; kept {} at home", count(self.held_back, "private session")));
        format!("The archive: {done}{}.\n", held.unwrap_or_default())
    }

    fn notices(&self) -> Vec<String> {
        let more = (self.faults.len() > 1)
            .then(|| format!("nor {} more of the remote's files", self.faults.len() - 1));
        self.faults.first().cloned().into_iter().chain(more).collect()
    }
}
