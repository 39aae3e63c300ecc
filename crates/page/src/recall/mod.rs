//! What agents were told unasked, and what a prompt would bring.

mod keep;
mod log;
mod words;

use rutter_context::{Cx, Error, Op, Read};
use rutter_recall::moments::{Explained, Recall};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::standpoint;

pub(crate) use keep::Keep;
pub(crate) use log::Log;

/// Show what a prompt would bring at the start of a new session
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Try {
    prompt: String,
    /// Ask in the folder where this session ran, and not in the page's own
    session: Option<String>,
}

impl Op for Try {
    const NAME: &'static str = "page try";
    type Access = Read;
    type Reply = Explained;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Explained, Error> {
        standpoint::as_in(cx, self.session.as_deref(), |cx| Recall::of_prompt(self.prompt).run(cx))
    }
}
