//! `sync`: commits the vault's own files, merges what other machines have pushed, and pushes.

use std::time::{Duration, Instant};

use rutter_context::{
    CAUTION, Cause, Cx, Error, Exit, Op, Publish, Reply, Screen, TIMEOUT, View, state,
};
use rutter_core::decode::decode;
use rutter_core::path;
use rutter_core::text::{count, printable};
use rutter_gate::{Gate, Purpose, generated, spool};
use rutter_records::Last;
use rutter_vault::disk::Lock;
use rutter_vault::git::{Clash, Merged, Pushed, Upstream, Worktree};
use rutter_vault::settings::{Privacy, Role};
use rutter_vault::{Vault, settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::privacy;
use crate::repository::{is_own, worktree};

pub const DEADLINE: Duration = Duration::from_secs(45);
/// Another machine may push between our fetch and our push.
const ATTEMPTS: usize = 5;
/// An editor's git plugin holds git's lock for a moment; one that stays was left behind.
const INDEX_LOCK_TIME: Duration = Duration::from_secs(2);

/// Commit the vault, merge what other machines have pushed, and push
///
/// Only the vault's own files are committed, and never private/. A file that two machines changed
/// in the same place keeps both versions, as two files. Git is never left to prompt.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sync {
    /// Only commit; use no network
    #[arg(long)]
    local: bool,
    /// Give up on the remote after this many seconds [default: 45]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
}

/// What a sync committed, pulled and pushed.
#[derive(Default, Serialize, JsonSchema)]
pub struct Synced {
    vault: String,
    /// The files in the commit that was made.
    committed: Vec<String>,
    /// The remote and branch; absent if only a commit was made.
    upstream: Option<String>,
    /// Commits taken in.
    pulled: usize,
    /// Commits sent.
    pushed: usize,
    conflicts: Vec<Clash>,
    notices: Vec<String>,
}

impl Op for Sync {
    const NAME: &'static str = "sync";
    type Access = Publish;
    type Reply = Synced;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Synced, Error> {
        let time = self.timeout.map_or(DEADLINE, |seconds| Duration::from_secs(seconds.into()));
        run(cx, &cx.writable_vault()?, !self.local, time)
    }
}

pub fn run(
    cx: &Cx<'_, Publish>,
    vault: &Vault,
    exchange: bool,
    time: Duration,
) -> Result<Synced, Error> {
    rutter_gate::require_writer(cx, vault)?;
    let (deadline, folder) = (Instant::now() + time, cx.state_folder(vault)?);
    let _only_sync =
        Lock::acquire(&folder.join("sync.lock"), time)?.ok_or(rutter_vault::Error::Busy)?;
    let git = worktree(cx, vault, deadline)?;
    let reply = Synced { vault: vault.root().display().to_string(), ..Synced::default() };
    let mut run = Run { cx, vault, git, reply };
    let outcome = run.all(exchange);
    if exchange || outcome.is_err() {
        let error = outcome.as_ref().err().map(|error| error.message.clone());
        state::save(&folder.join("sync.json"), &Last { time: cx.now(), error })?;
    }
    outcome.map(|()| run.reply)
}

struct Run<'a> {
    cx: &'a Cx<'a, Publish>,
    vault: &'a Vault,
    git: Worktree,
    reply: Synced,
}

impl Run<'_> {
    fn all(&mut self, exchange: bool) -> Result<(), Error> {
        self.refuse_if_unready()?;
        self.reply.notices.extend(spool::drain(self.cx, self.vault, TIMEOUT)?.faults);
        let Some(upstream) = self.git.upstream().filter(|_| exchange) else {
            if exchange {
                self.reply.notices.push(
                    "there is no remote, so nothing was pulled or pushed; `git remote add origin \
                     URL` in the vault adds one"
                        .into(),
                );
            }
            return self.commit_and_merge(None);
        };
        for attempt in 1..=ATTEMPTS {
            // The fetch comes first, as it may bring a privacy pattern for what is about to be committed.
            let fetched = self.git.fetch(&upstream);
            self.commit_and_merge(fetched.as_ref().ok())?;
            let upstream = fetched.map_err(|failure| {
                let error = Error::from(failure);
                let message = format!("{}; the vault's changes are committed here", error.message);
                Error { message, ..error }
            })?;
            let (ahead, _) = self.git.ahead_and_behind(&upstream)?;
            if self.reply.upstream.is_none() || ahead == 0 {
                break;
            }
            self.refuse_private(&upstream)?;
            match self.git.push(&upstream)? {
                Pushed::Done => {
                    self.reply.pushed = ahead;
                    break;
                }
                Pushed::Rejected(_) if attempt < ATTEMPTS => {}
                Pushed::Rejected(failure) => return Err(failure.into()),
            }
        }
        Ok(())
    }

    fn refuse_if_unready(&self) -> Result<(), Error> {
        let refuse =
            |message: String, hint: String| Err(Cause::SyncRefused.error(message).hint(hint));
        if let Some(operation) = self.git.unfinished() {
            return refuse(
                format!("git is in the middle of a {operation}"),
                format!("finish it, or run `git {operation} --abort`"),
            );
        } else if self.git.branch().is_none() {
            return refuse(
                "no branch is checked out".into(),
                "switch to one with `git switch`".into(),
            );
        }
        let started = Instant::now();
        while self.git.index_lock().is_some() && started.elapsed() < INDEX_LOCK_TIME {
            std::thread::sleep(Duration::from_millis(100));
        }
        match self.git.index_lock() {
            Some(lock) => Err(Cause::Git
                .error(format!("git is locked by {}", lock.display()))
                .hint("if no git command is running, delete that file")),
            None => Ok(()),
        }
    }

    /// Under the vault's lock, so that no plan is committed half written.
    fn commit_and_merge(&mut self, upstream: Option<&Upstream>) -> Result<(), Error> {
        let vault = Vault::open(self.vault.root())?;
        let gate = Gate::open(self.cx, &vault, TIMEOUT)?;
        self.quarantine(&vault, &gate, upstream)?;
        self.commit(&vault)?;
        upstream.map_or(Ok(()), |upstream| self.merge(&gate, upstream))
    }

    /// Applies this clone's privacy patterns, and those that the merge is about to bring.
    fn quarantine(
        &mut self,
        vault: &Vault,
        gate: &Gate<'_>,
        upstream: Option<&Upstream>,
    ) -> Result<(), Error> {
        let mut privacy =
            vault.settings().map(|settings| settings.privacy.clone()).unwrap_or_default();
        let theirs = upstream
            .and_then(|upstream| self.git.file_at(&upstream.reference(), settings::FILE_NAME))
            .and_then(|bytes| Privacy::in_text(&decode(&bytes).ok()?));
        privacy.private_remotes.extend(theirs.unwrap_or_default().private_remotes);
        let (plan, moved) = privacy::quarantine(vault, &privacy.compile(), self.cx.actor())?;
        gate.apply(Purpose::Privacy, plan)?;
        self.reply.notices.extend(moved.iter().map(|project| {
            format!("{} matches a privacy pattern, and was moved to private/", project.name)
        }));
        Ok(())
    }

    fn commit(&mut self, vault: &Vault) -> Result<(), Error> {
        let (own, mut others): (Vec<String>, Vec<String>) =
            self.git.changes()?.into_iter().partition(|file| is_own(vault, file));
        others.retain(|file| !vault.is_private(file) && !file.starts_with('.'));
        if let Some(first) = others.first().filter(|_| self.reply.committed.is_empty()) {
            let number = count(others.len(), "changed file");
            let notice =
                format!("left alone {number} that the vault does not own, such as {first}");
            self.reply.notices.push(notice);
        }
        let staged = self.git.stage(&own)?;
        let files = count(staged.len(), "file");
        self.git
            .commit(&staged, &format!("Update {files} of the vault on {}", self.cx.machine()))?;
        self.reply.committed.extend(staged);
        Ok(())
    }

    fn merge(&mut self, gate: &Gate<'_>, upstream: &Upstream) -> Result<(), Error> {
        let unpushed = self.git.unpushed_files(upstream)?;
        if let Some(code) = unpushed.iter().find(|file| self.git.own(file).is_none()) {
            self.reply.notices.push(format!(
                "nothing was pulled or pushed, as that would publish your commits outside the \
                 vault (to {code}); `git push` sends both"
            ));
            return Ok(());
        }
        self.reply.upstream = Some(format!("{}/{}", upstream.remote, upstream.branch));
        let (_, behind) = self.git.ahead_and_behind(upstream)?;
        if behind > 0 {
            let message = format!("Merge the vault on {}", self.cx.machine());
            match self.git.merge(upstream, &message)? {
                Merged::Done(clashes) => self.reply.conflicts.extend(clashes),
                Merged::Foreign(file) => {
                    return Err(Cause::SyncRefused
                        .error(format!("{file}, outside the vault, conflicts with the remote"))
                        .hint("merge with `git pull`, then sync again"));
                }
            }
            self.reply.pulled += behind;
            self.renew_generated(gate)?;
        }
        Ok(())
    }

    /// Two machines that both published disagree in the generated pages, which is no conflict.
    fn renew_generated(&mut self, gate: &Gate<'_>) -> Result<(), Error> {
        if self.reply.conflicts.is_empty() {
            return Ok(());
        }
        // The merge may have left settings that cannot be read, which the next command reports.
        let Ok(vault) = Vault::open(self.vault.root()) else { return Ok(()) };
        let mut view = View::open(self.cx, &vault)?;
        generated::renew(&mut view)?;
        let Some(receipt) = gate.record(&view, "Renew generated pages")?.receipt else {
            return Ok(());
        };
        self.reply
            .conflicts
            .retain(|clash| clash.copy.as_ref().is_none_or(|copy| view.exists(copy)));
        let mut written = self.git.changes()?;
        written.retain(|file| {
            file.contains(&receipt) || view.changes().any(|(changed, _)| changed == file)
        });
        Ok(self.git.commit(&self.git.stage(&written)?, "Renew the vault's generated pages")?)
    }

    /// The last guard: someone may have committed private files with `git add --force`.
    fn refuse_private(&self, upstream: &Upstream) -> Result<(), Error> {
        let unpushed = self.git.unpushed_contents(upstream)?;
        let is_private =
            |file: &String| self.vault.is_private(file) && path::file_name(file) != ".gitignore";
        match unpushed.iter().filter_map(|file| self.git.own(file)).find(is_private) {
            Some(file) if self.vault.settings().is_some() => {
                let folder = self.vault.folder(Role::Private);
                Err(Cause::SyncRefused
                    .error(format!("nothing was pushed: a commit holds {file}"))
                    .hint(format!(
                        "take {folder}/ out of the commits that are not pushed yet, as with `git \
                     reset --soft` and `git rm -r --cached {folder}`"
                    )))
            }
            _ => Ok(()),
        }
    }
}

impl Reply for Synced {
    fn render(&self, screen: &Screen) -> String {
        let steps = [
            (self.committed.len(), "committed", "file"),
            (self.pulled, "pulled", "commit"),
            (self.pushed, "pushed", "commit"),
        ];
        let done: Vec<String> = steps
            .iter()
            .filter(|step| step.0 > 0)
            .map(|(number, verb, noun)| format!("{verb} {}", count(*number, noun)))
            .collect();
        let summary = match (&self.upstream, done.is_empty()) {
            (Some(upstream), true) => format!("up to date with {upstream}"),
            (Some(upstream), false) => format!("{} ({upstream})", done.join(", ")),
            (None, true) => "nothing to commit".into(),
            (None, false) => done.join(", "),
        };
        let conflict = |Clash { path, copy }: &Clash| {
            let outcome = match copy {
                Some(copy) => format!(
                    "conflict: {path} is yours, and {copy} the other version; merge them and \
                     delete the copy"
                ),
                None => format!(
                    "conflict: {path} was edited on one machine and deleted or renamed on \
                     another; it is kept"
                ),
            };
            screen.line(CAUTION, &outcome)
        };
        let conflicts: String = self.conflicts.iter().map(conflict).collect();
        conflicts + &printable(&format!("{}: {summary}.\n", self.vault))
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }

    fn exit(&self) -> Exit {
        if self.conflicts.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
