//! `capture`: the work that hooks leave to a detached process, since they cannot wait for it.

use std::time::Duration;

use rutter_core::text::count;
use rutter_vault::Vault;
use rutter_vault::disk::Lock;
use rutter_vault::settings::AutoSync;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::Archive;
use crate::context::{Context, Cx, PATIENCE, Publish};
use crate::library::{Library, Pace};
use crate::operation::{Op, Reply};
use crate::{Error, Exit, Screen, hook, mine, sessions, sync};

/// How long a detached process waits for its turn.
const QUEUE_TIME: Duration = Duration::from_secs(120);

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
        if !self.background {
            return store(cx, PATIENCE);
        }
        let outcome = in_background(cx);
        let faults = outcome
            .as_ref()
            .map_or_else(|error| vec![error.message.clone()], |done| done.faults.clone());
        faults.iter().for_each(|fault| hook::log_failure(cx.environment, fault));
        outcome
    }
}

/// Starts a detached capture, unless one is waiting already and will see the same work.
pub(crate) fn request(cx: &Context<'_>) -> Result<(), Error> {
    if !Lock::is_held(&Queue::of(cx, "capture")?.waiting) {
        cx.environment
            .detach(cx.environment.named_vault().as_deref(), &["capture", "--background"]);
    }
    Ok(())
}

fn store(cx: &Cx<'_, Publish>, patience: Duration) -> Result<Captured, Error> {
    let vault = cx.home_vault()?;
    sessions::close_abandoned(cx)?;
    // Records come first, since they make the project's page. A busy vault must not hold up digests.
    let early = sessions::drain(cx, &vault, Duration::ZERO).unwrap_or_default();
    let mut caught = Archive::of(cx)?.catch_up(cx, patience)?;
    // Before mining, so that old sessions are read once.
    match Archive::of(cx)?.enrich_all(cx, &vault, patience) {
        Ok(enriched) => caught.digested += enriched,
        Err(error) => caught.faults.push(format!("older digests wait: {error}")),
    }
    let late = sessions::drain(cx, &vault, patience)?;
    caught.faults.extend(late.faults);
    caught
        .faults
        .extend(mine::unasked(cx, &vault, patience).err().map(|error| format!("mine: {error}")));
    Ok(Captured {
        recorded: early.recorded + late.recorded,
        digested: caught.digested,
        faults: caught.faults,
    })
}

fn in_background(cx: &Cx<'_, Publish>) -> Result<Captured, Error> {
    let Some(turn) = Queue::of(cx, "capture")?.join()? else { return Ok(Captured::default()) };
    let mut captured = store(cx, QUEUE_TIME)?;
    // A slow remote or a large vault must not delay the next session's digest.
    drop(turn);
    let Some(_turn) = Queue::of(cx, "upkeep")?.join()? else { return Ok(captured) };
    let vault = cx.home_vault()?;
    captured.faults.extend(sync_unasked(cx, &vault).err().map(|error| format!("sync: {error}")));
    let library = Library::for_hooks(cx)?.with_archive(cx)?;
    library.discard(false, PATIENCE)?;
    let shelves = library.refresh(cx, Pace::Patient(PATIENCE))?;
    if let Some(model) = cx.installed_model(&cx.embedder_name())?
        && library.coverage(&shelves, &model).missing() > 0
    {
        cx.embed_in_background(&library);
    }
    Ok(captured)
}

fn sync_unasked(cx: &Cx<'_, Publish>, vault: &Vault) -> Result<(), Error> {
    match vault.settings().map(|settings| settings.sync.auto).unwrap_or_default() {
        AutoSync::Off => Ok(()),
        auto => sync::run(cx, vault, auto == AutoSync::Sync, sync::DEADLINE).map(drop),
    }
}

/// However many hooks fire, one process works and at most one waits to follow it.
struct Queue {
    waiting: std::path::PathBuf,
    working: std::path::PathBuf,
}

impl Queue {
    fn of(cx: &Context<'_>, name: &str) -> Result<Self, Error> {
        let vault = rutter_core::hash::short(cx.home_folder()?.as_os_str().as_encoded_bytes(), 8);
        let locks = cx.environment.data_folder()?.join("locks");
        let lock = |stage| locks.join(format!("{name}-{vault}.{stage}"));
        Ok(Self { waiting: lock("waiting"), working: lock("working") })
    }

    /// `None` if another process is next in line.
    fn join(&self) -> Result<Option<Lock>, Error> {
        // A hook that only looks at the lock holds it for an instant.
        let Some(_place) = Lock::acquire(&self.waiting, Duration::from_millis(30))? else {
            return Ok(None);
        };
        Ok(Lock::acquire(&self.working, QUEUE_TIME)?)
    }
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
