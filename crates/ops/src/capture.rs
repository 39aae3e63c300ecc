//! `capture`: the work that hooks leave to a detached process, since they cannot wait for it.

use std::time::{Duration, Instant};

use rutter_context::{
    Context, Cx, Error, Exit, Op, Publish, QUEUE_TIME, Queue, Reply, Screen, TIMEOUT, hook_log,
};
use rutter_core::text::count;
use rutter_corpus::{IndexWait, Models, Pending, Place, SearchSources, history};
use rutter_device::{DEADLINE, archive, sync, withhold};
use rutter_gate::spool;
use rutter_sessions::{Archive, marks};
use rutter_upkeep::mine;
use rutter_vault::Vault;
use rutter_vault::settings::AutoSync;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long after its last hook a host may still write to a transcript, as Copilot does.
const LAST_WRITE: Duration = Duration::from_secs(1);

/// Store the sessions that hooks have seen and that are not stored yet
///
/// Hooks have this done in the background when a session starts, is compacted and ends.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Capture {
    #[arg(long, hide = true)]
    #[serde(skip)]
    background: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Captured {
    /// Records written to the vault.
    recorded: usize,
    /// Digests begun or added to in the archive.
    digested: usize,
    /// Why each of the others still waits.
    faults: Vec<String>,
}

impl Op for Capture {
    const NAME: &'static str = "capture";
    type Access = Publish;
    type Reply = Captured;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Captured, Error> {
        #[expect(
            clippy::disallowed_methods,
            reason = "it stores the sessions of every project, and replies with counts"
        )]
        let cx = &cx.for_all_projects();
        if !self.background {
            return store(cx, TIMEOUT);
        }
        let outcome = in_background(cx);
        let faults = outcome
            .as_ref()
            .map_or_else(|error| vec![error.message.clone()], |done| done.faults.clone());
        faults.iter().for_each(|fault| hook_log::log_failure(cx.environment, fault));
        outcome
    }
}

fn store(cx: &Cx<'_, Publish>, timeout: Duration) -> Result<Captured, Error> {
    let vault = cx.home_vault()?;
    marks::close_abandoned(cx)?;
    // Records come first, since they make the project's page. A busy vault must not hold up digests.
    let early = spool::drain(cx, &vault, Duration::ZERO).unwrap_or_default();
    let mut caught = Archive::of(cx)?.catch_up(cx, timeout)?;
    // This comes before mining, so that old sessions are read only once.
    match Archive::of(cx)?.enrich_all(cx, &vault, timeout) {
        Ok(enriched) => caught.digested += enriched,
        Err(error) => caught.faults.push(format!("older digests wait: {error}")),
    }
    caught.faults.extend(history::index_sessions(cx, timeout).err().map(|error| error.message));
    let late = spool::drain(cx, &vault, timeout)?;
    caught.faults.extend(late.faults);
    caught.faults.extend(
        withhold::unasked(cx, &vault, timeout).err().map(|error| format!("privacy: {error}")),
    );
    caught
        .faults
        .extend(mine::unasked(cx, &vault, timeout).err().map(|error| format!("mine: {error}")));
    Ok(Captured {
        recorded: early.recorded + late.recorded,
        digested: caught.digested,
        faults: caught.faults,
    })
}

fn in_background(cx: &Cx<'_, Publish>) -> Result<Captured, Error> {
    let Some(turn) = Queue::of(cx, "capture")?.join()? else { return Ok(Captured::default()) };
    let started = Instant::now();
    let mut captured = store(cx, QUEUE_TIME)?;
    std::thread::sleep(LAST_WRITE.saturating_sub(started.elapsed()));
    if Archive::of(cx)?.catch_up(cx, QUEUE_TIME)?.digested > 0 {
        captured = store(cx, QUEUE_TIME)?;
    }
    // A slow remote or a large vault must not delay the next session's digest.
    drop(turn);
    let Some(_turn) = Queue::of(cx, "upkeep")?.join()? else { return Ok(captured) };
    let vault = cx.home_vault()?;
    captured.faults.extend(sync_unasked(cx, &vault).err().map(|error| format!("sync: {error}")));
    captured.faults.extend(share_unasked(cx).err().map(|error| format!("archive: {error}")));
    captured.faults.extend(index_history(cx).err().map(|error| format!("history: {error}")));
    let sources = SearchSources::for_hooks(cx)?.with_documents(cx)?.with_archive(cx)?;
    sources.discard(false, TIMEOUT)?;
    let folders = sources.refresh(cx, IndexWait::Patient(TIMEOUT))?;
    if let Some(model) = Models::of(cx).installed_embedder()?
        && sources.coverage(&folders, &model).missing() > 0
    {
        sources.embed_in_background(cx);
    }
    let marked = rutter_recall::drift::renew_marks(cx, Instant::now() + TIMEOUT);
    captured.faults.extend(marked.err().map(|error| format!("outdated names: {error}")));
    Ok(captured)
}

/// Indexes the sessions, and the commits of the repository in which the hook fired.
fn index_history(cx: &Context<'_>) -> Result<(), Error> {
    let (place, repo) = Place::of_caller(cx)?;
    history::discard(cx, &place, false, TIMEOUT)?;
    history::index_sessions(cx, TIMEOUT)?;
    let commits = |repo| history::index_commits(cx, &place, repo, Pending::All, TIMEOUT).map(drop);
    repo.iter().try_for_each(commits)
}

fn sync_unasked(cx: &Cx<'_, Publish>, vault: &Vault) -> Result<(), Error> {
    match vault.settings().map(|settings| settings.sync.auto).unwrap_or_default() {
        AutoSync::Off => Ok(()),
        auto => {
            let environment = cx.environment.without_agent();
            #[expect(clippy::disallowed_methods, reason = "no caller sees the result")]
            let cx = Cx::new(&environment)?.for_all_projects();
            sync::run(&cx, vault, auto == AutoSync::Sync, DEADLINE).map(drop)
        }
    }
}

/// Linking the archive was the user's choice, although an agent's hook may have started this.
fn share_unasked(cx: &Context<'_>) -> Result<(), Error> {
    archive::exchange(&Cx::new(&cx.environment.without_agent())?, false, None).map(drop)
}

impl Reply for Captured {
    fn render(&self, _: &Screen) -> String {
        format!(
            "Recorded {}; added to {}.\n",
            count(self.recorded, "session"),
            count(self.digested, "digest")
        )
    }

    fn notices(&self) -> Vec<String> {
        self.faults.clone()
    }

    fn exit(&self) -> Exit {
        if self.faults.is_empty() { Exit::Done } else { Exit::Failure }
    }
}
