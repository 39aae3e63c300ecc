//! `capture`: stores the sessions that hooks had to leave waiting.

use rutter_core::text::count;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::{Cx, PATIENCE, Publish};
use crate::operation::{Op, Reply};
use crate::sessions::{self, Drained};
use crate::{Error, Exit, Screen};

/// Record the sessions that wait because the vault was busy or missing
///
/// Hooks do this themselves at the next start or end of a session.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Capture {}

impl Op for Capture {
    const NAME: &'static str = "capture";
    type Access = Publish;
    type Reply = Drained;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Drained, Error> {
        sessions::drain(cx, &cx.home_vault()?, PATIENCE)
    }
}

impl Reply for Drained {
    fn render(&self, _: &Screen) -> String {
        format!("Recorded {}.\n", count(self.recorded, "session"))
    }

    fn notices(&self) -> Vec<String> {
        self.faults.clone()
    }

    fn exit(&self) -> Exit {
        if self.faults.is_empty() { Exit::Done } else { Exit::Failure }
    }
}
