//! Leaves work to a detached process, for callers that cannot wait for it.

use std::path::PathBuf;
use std::time::Duration;

use rutter_vault::disk::Lock;

use crate::context::Context;
use crate::error::Error;

/// How long a detached process waits for its turn.
pub const QUEUE_TIME: Duration = Duration::from_secs(120);

/// Starts a detached capture, unless one is waiting already and will see the same work.
pub fn request_capture(cx: &Context<'_>) -> Result<(), Error> {
    if !Lock::is_held(&Queue::of(cx, "capture")?.waiting) {
        cx.environment
            .detach(cx.environment.named_vault().as_deref(), &["capture", "--background"]);
    }
    Ok(())
}

/// However many hooks fire, one process works and at most one waits to follow it.
pub struct Queue {
    waiting: PathBuf,
    working: PathBuf,
}

impl Queue {
    pub fn of(cx: &Context<'_>, name: &str) -> Result<Self, Error> {
        let vault = rutter_core::hash::short(cx.home_folder()?.as_os_str().as_encoded_bytes(), 8);
        let locks = cx.environment.data_folder()?.join("locks");
        let lock = |stage| locks.join(format!("{name}-{vault}.{stage}"));
        Ok(Self { waiting: lock("waiting"), working: lock("working") })
    }

    /// `None` if another process is next in line.
    pub fn join(&self) -> Result<Option<Lock>, Error> {
        // A hook that only looks at the lock holds it for an instant.
        let Some(_place) = Lock::acquire(&self.waiting, Duration::from_millis(30))? else {
            return Ok(None);
        };
        Ok(Lock::acquire(&self.working, QUEUE_TIME)?)
    }
}
