//! `sync`: commits the vault's own files, merges what other machines have pushed, and pushes.

mod fitness;
mod mentions;
mod moved;
mod reply;
mod run;
mod set_aside;

use std::time::{Duration, Instant};

use rutter_context::{Cx, Error, Op, Publish, state};
use rutter_records::Last;
use rutter_vault::Vault;
use rutter_vault::disk::Lock;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::reply::Synced;
use self::run::Run;
use crate::repository::worktree;

pub const DEADLINE: Duration = Duration::from_secs(45);

/// Commit the vault, merge what other machines have pushed, and push
///
/// Only the vault's own files are committed, and nothing private, secret or forgotten is pushed. Each
/// file that is left out is named. A file that two machines changed in the same place keeps both
/// versions, as two files. Git is never left to prompt.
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

impl Op for Sync {
    const NAME: &'static str = "sync";
    type Access = Publish;
    type Reply = Synced;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Synced, Error> {
        let time = self.timeout.map_or(DEADLINE, |seconds| Duration::from_secs(seconds.into()));
        let vault = cx.writable_vault()?;
        let mut reply = run(cx, &vault, !self.local, time)?;
        if !self.local && cx.is_home(&vault) {
            let failed = |error: Error| Error {
                message: format!("the vault is synced, but not the archive: {error}"),
                ..error
            };
            reply.archive =
                crate::archive::exchange(cx, true, self.timeout.map(|_| time)).map_err(failed)?;
        }
        Ok(reply)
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
    #[expect(clippy::disallowed_methods, reason = "it names only files that lie outside private/")]
    let mut run = Run { cx: &cx.for_all_projects(), vault, git, reply };
    let outcome = run.all(exchange);
    if exchange || outcome.is_err() {
        let error = outcome.as_ref().err().map(|error| error.message.clone());
        state::save(&folder.join("sync.json"), &Last { time: cx.now(), error })?;
    }
    outcome.map(|()| run.reply)
}
