//! The steps of one sync.

use std::time::{Duration, Instant};

use rutter_context::{Cause, Cx, Error, Publish, TIMEOUT, View};
use rutter_core::decode::decode;
use rutter_core::text::count;
use rutter_gate::{Gate, generated, spool};
use rutter_vault::Vault;
use rutter_vault::git::{Merged, Pushed, Upstream, Worktree};
use rutter_vault::settings::{self, Privacy};

use super::fitness::Fitness;
use super::mentions::Mentions;
use super::reply::Synced;
use super::set_aside;
use crate::withdrawal::Withdrawal;
use crate::{naming, repository, withhold};

/// Another machine may push between our fetch and our push.
const ATTEMPTS: usize = 5;
/// An editor's git plugin holds git's lock for a moment; one that stays was left behind.
const INDEX_LOCK_TIME: Duration = Duration::from_secs(2);

/// `cx` sees every project.
pub(super) struct Run<'a> {
    pub cx: &'a Cx<'a, Publish>,
    pub vault: &'a Vault,
    pub git: Worktree,
    pub reply: Synced,
}

impl Run<'_> {
    pub fn all(&mut self, exchange: bool) -> Result<(), Error> {
        self.refuse_if_unready()?;
        repository::refuse_if_ignored(self.vault, &self.git)?;
        self.reply.notices.extend(spool::drain(self.cx, self.vault, TIMEOUT)?.faults);
        let Some(upstream) = self.git.upstream().filter(|_| exchange) else {
            if exchange {
                self.reply.notices.push(
                    "there is no remote, so nothing was pulled or pushed; `git remote add origin \
                     URL` in the vault adds one"
                        .into(),
                );
            }
            return self.prepare(None).map(drop);
        };
        for attempt in 1..=ATTEMPTS {
            // The fetch comes first, as it may tell that what is about to be committed is private.
            let fetched = self.git.fetch(&upstream);
            let checked = self.prepare(fetched.as_ref().ok())?;
            let upstream = fetched.map_err(|failure| {
                let error = Error::from(failure);
                let message = format!("{}; the vault's changes are committed here", error.message);
                Error { message, ..error }
            })?;
            let (ahead, _) = self.git.ahead_and_behind(&upstream)?;
            let Some(commit) = checked.filter(|_| ahead > 0) else { break };
            match self.git.push(&upstream, &commit)? {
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

    /// Commits and merges under the vault's lock, so that no plan is committed half written. Gives
    /// the commit that may be pushed.
    fn prepare(&mut self, upstream: Option<&Upstream>) -> Result<Option<String>, Error> {
        let mut gate = Gate::open(self.cx, &Vault::open(self.vault.root())?, TIMEOUT)?;
        let theirs = upstream.map(Upstream::reference);
        if naming::is_recording_vault(self.cx, &gate.vault) {
            naming::make_pages(&gate, |_| true)?;
        }
        for (old, new) in theirs
            .iter()
            .map(|it| naming::make_way(&gate, &self.git, it))
            .next()
            .transpose()?
            .unwrap_or_default()
        {
            self.reply
                .notices
                .push(format!("another project is called {old} too, so this one is now {new}"));
        }
        let mut fitness = self.withhold(&gate, theirs.as_deref())?;
        self.commit(&gate, &fitness)?;
        let Some(upstream) = upstream else { return Ok(None) };

        let unpushed = self.git.unpushed(upstream)?;
        if let Some(code) = unpushed.versions().find(|file| self.git.own(&file.path).is_none()) {
            self.reply.notices.push(format!(
                "nothing was pulled or pushed, as that would publish your commits outside the \
                 vault (to {}); `git push` sends both",
                code.path
            ));
            return Ok(None);
        }
        self.reply.upstream = Some(format!("{}/{}", upstream.remote, upstream.branch));
        if self.git.ahead_and_behind(upstream)?.1 > 0 || upstream.rewritten_from.is_some() {
            self.merge(&mut gate, &fitness, upstream)?;
            fitness = self.withhold(&gate, None)?;
            self.renew_generated(&gate)?;
            self.commit(&gate, &fitness)?;
        }
        self.clear_unpushed(&gate, &fitness, upstream).map(Some)
    }

    /// Acts on what this clone knows to be private or forgotten, and on what `commit` does.
    fn withhold(&mut self, gate: &Gate<'_>, commit: Option<&str>) -> Result<Fitness, Error> {
        let mut view = View::open(self.cx, &gate.vault)?;
        Withdrawal::dropped(self.cx, &gate.vault, &self.git)?
            .iter()
            .try_for_each(|it| it.save(&mut view))?;
        gate.withdraw(&view, "Keep what was forgotten out")?;

        let mut privacy = gate.vault.settings().map(|it| it.privacy.clone()).unwrap_or_default();
        let settings = commit.and_then(|commit| self.git.file_at(commit, settings::FILE_NAME));
        let theirs = settings.and_then(|bytes| Privacy::in_text(&decode(&bytes).ok()?));
        privacy.private_remotes.extend(theirs.unwrap_or_default().private_remotes);
        let all = || Withdrawal::all(&gate.vault, commit.map(|commit| (&self.git, commit)));
        let done = withhold::apply(gate, &privacy.compile(), &all()?, &mut self.reply.conflicts)?;
        self.reply.notices.extend(done.notices);
        let mentions = Mentions::new(View::open(self.cx, &gate.vault)?, self.git.clone());
        Ok(Fitness::new(&gate.vault, done.private, Withdrawal::joined(&all()?), mentions))
    }

    fn commit(&mut self, gate: &Gate<'_>, fitness: &Fitness) -> Result<(), Error> {
        set_aside::follow_moves(gate, &self.git, fitness)?;
        let (fit, left_out) = fitness.sort(self.git.status()?)?;
        self.reply.left_out = left_out;
        let staged = self.git.stage(&fit)?;
        let files = count(staged.len(), "file");
        self.git
            .commit(&staged, &format!("Update {files} of the vault on {}", self.cx.machine()))?;
        self.reply.committed.extend(staged);
        self.reply.committed.sort();
        self.reply.committed.dedup();
        Ok(())
    }

    fn merge(
        &mut self,
        gate: &mut Gate<'_>,
        fitness: &Fitness,
        upstream: &Upstream,
    ) -> Result<(), Error> {
        let notices = set_aside::clear_the_way(gate, &self.git, fitness, upstream)?;
        if !notices.is_empty() {
            self.reply.notices.extend(notices);
            self.commit(gate, fitness)?;
        }
        let (before, behind) = (self.git.resolve("HEAD"), self.git.ahead_and_behind(upstream)?.1);
        match self.git.merge(upstream, &format!("Merge the vault on {}", self.cx.machine()))? {
            Merged::Done(clashes) => self.reply.conflicts.extend(clashes),
            Merged::Foreign(file) => {
                return Err(Cause::SyncRefused
                    .error(format!("{file}, outside the vault, conflicts with the remote"))
                    .hint("merge with `git pull`, then sync again"));
            }
        }
        self.reply.pulled += behind;
        if let Some(before) = before.filter(|_| upstream.rewritten_from.is_some()) {
            self.reply.notices.push(set_aside::after_rewrite(gate, &self.git, upstream, &before)?);
        }
        // If the merge has left settings that cannot be read, nothing is known to be fit to push.
        gate.vault = Vault::open(self.vault.root())?;
        Ok(())
    }

    /// Two machines that both published disagree in the generated pages, which is no conflict.
    fn renew_generated(&mut self, gate: &Gate<'_>) -> Result<(), Error> {
        if !self.reply.conflicts.is_empty() {
            let mut view = View::open(self.cx, &gate.vault)?;
            generated::renew(&mut view)?;
            gate.record(&view, "Renew generated pages")?;
            self.reply
                .conflicts
                .retain(|clash| view.exists(clash.copy.as_ref().unwrap_or(&clash.path)));
        }
        Ok(())
    }

    /// Checks every version of every file that a push would send, and takes out what is unfit.
    fn clear_unpushed(
        &mut self,
        gate: &Gate<'_>,
        fitness: &Fitness,
        upstream: &Upstream,
    ) -> Result<String, Error> {
        let unpushed = self.git.unpushed(upstream)?;
        let unfit = fitness.unfit_in(self.cx, &self.git, &unpushed)?;
        if unfit.is_empty() {
            return Ok(unpushed.head);
        }
        let dropped = self.git.take_out(&unpushed, upstream, &unfit)?;
        self.reply.notices.push(format!(
            "{} held something private, secret or forgotten, and had not been pushed; the rest of \
             the changes are committed anew",
            count(dropped, "commit")
        ));
        self.commit(gate, fitness)?;
        let unpushed = self.git.unpushed(upstream)?;
        match fitness.unfit_in(self.cx, &self.git, &unpushed)?.first() {
            None => Ok(unpushed.head),
            Some(file) => Err(Cause::SyncRefused
                .error(format!("nothing was pushed: {file} changed while it was being checked"))
                .hint("sync again")),
        }
    }
}
