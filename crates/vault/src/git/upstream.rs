//! The branch of a remote that a vault syncs with: finding it, fetching it and pushing to it.

use super::{Failure, Worktree};
use crate::settings;

/// How a push that reached the remote ended.
pub enum Pushed {
    Done,
    /// The branch was refused, as when another machine has pushed first.
    Rejected(Failure),
}

/// The branch of a remote that the current branch syncs with. It need not exist yet.
#[derive(Debug, Clone)]
pub struct Upstream {
    pub remote: String,
    pub branch: String,
    /// If its history has been rewritten: the last commit of the old one that this branch has.
    pub rewritten_from: Option<String>,
}

impl Upstream {
    pub fn reference(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.branch)
    }
}

impl Worktree {
    /// The branch's upstream, else the branch of its name on `origin` or the only remote.
    pub fn upstream(&self) -> Option<Upstream> {
        let branch = self.branch()?;
        let setting = |key| self.ask(&["config", &format!("branch.{branch}.{key}")]).ok();
        let remotes = self.ask(&["remote"]).ok()?;
        let listed = |wanted: &str| remotes.lines().any(|remote| remote == wanted);
        let only = (remotes.lines().count() == 1).then_some(remotes.as_str());
        let usual = if listed("origin") { Some("origin") } else { only };
        let named = setting("remote").filter(|remote| listed(remote));
        let followed = named.as_ref().and_then(|_| setting("merge"));
        let followed = followed.map(|name| name.trim_start_matches("refs/heads/").to_owned());
        let remote = named.or(usual.map(Into::into))?;
        // A side branch that was started from `origin/main` follows it, and must not be pushed to it.
        let followed = followed.filter(|name| *name == branch || !self.is_anothers(&remote, name));
        Some(Upstream { remote, branch: followed.unwrap_or(branch), rewritten_from: None })
    }

    /// Whether the remote's branch `name` belongs to another local branch than the current one.
    fn is_anothers(&self, remote: &str, name: &str) -> bool {
        let format = "--format=%(HEAD)%(refname:lstrip=2) %(upstream:lstrip=2)";
        let listed = self.ask(&["for-each-ref", format, "refs/heads"]).unwrap_or_default();
        let mut others = listed.lines().filter_map(|line| line.strip_prefix(' ')?.split_once(' '));
        others.any(|(own, followed)| own == name || followed == format!("{remote}/{name}"))
    }

    /// Fetches, and gives the upstream to use: a vault that has never been pushed joins the
    /// remote's only branch if that holds a vault, whatever it is called.
    pub fn fetch(&self, upstream: &Upstream) -> Result<Upstream, Failure> {
        let before = self.resolve(&upstream.reference());
        // A branch that the remote no longer has must not pass for pushed.
        let prune = if self.is_shared() { "--no-prune" } else { "--prune" };
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", prune, "--"];
        self.git(&[&fetch[..], &[&upstream.remote]].concat()).text(self.network_deadline)?;
        if self.resolve(&upstream.reference()).is_some() {
            return Ok(Upstream {
                rewritten_from: self.rewritten_from(upstream, before),
                ..upstream.clone()
            });
        }
        let folder = format!("refs/remotes/{}/", upstream.remote);
        let listed = self.ask(&["for-each-ref", "--format=%(refname)", &folder])?;
        let names = listed.lines().filter_map(|name| name.strip_prefix(&folder));
        let only = match names.filter(|name| *name != "HEAD").collect::<Vec<_>>()[..] {
            [branch] if !self.is_shared() && !self.is_anothers(&upstream.remote, branch) => {
                Some(Upstream { branch: branch.into(), ..upstream.clone() })
            }
            _ => None,
        };
        let holds_vault =
            |only: &Upstream| self.file_at(&only.reference(), settings::FILE_NAME).is_some();
        Ok(only.filter(holds_vault).unwrap_or_else(|| upstream.clone()))
    }

    /// Git's reflog knows where the upstream stood even if something else has fetched since.
    fn rewritten_from(&self, upstream: &Upstream, before: Option<String>) -> Option<String> {
        let now = upstream.reference();
        let by_reflog = self.ask(&["merge-base", "--fork-point", &now, "HEAD"]).ok();
        let by_fetch = before.and_then(|before| self.ask(&["merge-base", &before, "HEAD"]).ok());
        let is_gone = |base: &String| {
            let outcome = self.git(&["merge-base", "--is-ancestor", base, &now]).run(self.deadline);
            outcome.is_ok_and(|outcome| outcome.code == Some(1))
        };
        by_reflog.into_iter().chain(by_fetch).find(is_gone)
    }

    /// Pushes exactly `commit`, so that nothing made since it was checked goes along.
    pub fn push(&self, upstream: &Upstream, commit: &str) -> Result<Pushed, Failure> {
        let target = format!("{commit}:refs/heads/{}", upstream.branch);
        let push = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--"];
        let push = [&push[..], &[&upstream.remote, &target]].concat();
        let outcome = self.git(&push).run(self.network_deadline)?;
        if outcome.code == Some(0) {
            // This only saves the user's own `git pull` an argument.
            let _ = self.ask(&["branch", "--quiet", "--set-upstream-to", &upstream.reference()]);
            return Ok(Pushed::Done);
        }
        // Each ref has a line of flag, refs and summary. The flag `!` marks one that was rejected.
        let report = String::from_utf8_lossy(&outcome.stdout);
        let rejected = report.lines().find_map(|line| line.strip_prefix("!\t"));
        let said = format!("{}\n{}", rejected.unwrap_or_default(), outcome.stderr);
        let failure = Failure::of("push".into(), &said);
        if rejected.is_some() { Ok(Pushed::Rejected(failure)) } else { Err(failure) }
    }

    /// The last commit that this clone shares with the upstream.
    pub fn last_shared(&self, upstream: &Upstream) -> Option<String> {
        self.ask(&["merge-base", "HEAD", &upstream.reference()]).ok()
    }

    /// How many commits only this clone has, and how many only the upstream.
    pub fn ahead_and_behind(&self, upstream: &Upstream) -> Result<(usize, usize), Failure> {
        let (ours, theirs) = (self.resolve("HEAD"), self.resolve(&upstream.reference()));
        let only = |has: &Option<String>, lacks: &Option<String>| {
            let Some(has) = has else { return Ok(0) };
            let mut arguments = vec!["rev-list", "--count", has, "--not"];
            arguments.extend(lacks.as_deref());
            self.ask(&arguments).map(|count| count.parse().unwrap_or(0))
        };
        Ok((only(&ours, &theirs)?, only(&theirs, &ours)?))
    }
}
