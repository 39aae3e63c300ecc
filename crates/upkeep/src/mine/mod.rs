//! `mine`: finds in the digests what should outlast its session, without a model. It only ever
//! feeds the inbox, a few items a day.

pub mod distil;
mod drafts;
mod failures;
mod find;
mod finds;
mod groups;
mod memories;
mod propose;
mod reading;
mod waiting;

use std::time::Duration;

use rutter_context::{CAUTION, Cause, Cx, Error, FAINT, Op, Publish, Reply, Screen, TIMEOUT, View};
use rutter_core::text::{count, printable};
use rutter_gate::{Gate, Offer, require_writer};
use rutter_sessions::Archive;
use rutter_vault::Vault;
use rutter_work::queue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use finds::Ignored;
use propose::Listed;

pub(crate) use finds::ignored_directives;

/// Find corrections, preferences, decisions and repeated failures in past sessions
///
/// No model is used. What is found waits in the inbox, on this device, until you accept it. This
/// also runs unasked after each session, for at most five proposals a day.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mine {
    /// Make up to this many proposals now, whatever the daily bound
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Also offer what Claude Code and Gemini CLI keep in their own memory files
    #[arg(long)]
    memories: bool,
    /// Open a work order for a model to distil this session, by ops/save-criteria.md; repeatable
    #[arg(long, value_name = "SESSION")]
    distil: Vec<String>,
    /// Only list what has been found and not proposed yet
    #[arg(long, conflicts_with = "distil")]
    dry_run: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Mined {
    pub proposed: Vec<Offer>,
    /// What is held back by the bound or by --dry-run, in the order in which it would be proposed.
    waiting: Vec<Listed>,
    /// Directives that were given to a session in which the user had to say the same again.
    not_working: Vec<Ignored>,
    /// The ids of the work orders that were opened.
    orders: Vec<String>,
    notices: Vec<String>,
}

impl Op for Mine {
    const NAME: &'static str = "mine";
    type Access = Publish;
    type Reply = Mined;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Mined, Error> {
        if self.dry_run && !self.distil.is_empty() {
            return Err(Error::usage("--dry-run excludes --distil"));
        }
        let vault = cx.home_vault()?;
        if !self.dry_run {
            require_writer(cx, &vault)?;
        }
        Archive::of(cx)?.catch_up_briefly(cx);
        let gate = Gate::open(cx, &vault, TIMEOUT)?;
        if !self.distil.is_empty() {
            return Ok(Mined { orders: distil::open(&gate, &self.distil)?, ..Mined::default() });
        }
        let mut reply =
            propose::run(&gate, if self.dry_run { Some(0) } else { self.limit }, self.memories)?;
        reply.not_working = ignored_directives(cx, &View::open(cx, &vault)?)?;
        Ok(reply)
    }
}

/// After a capture. A busy vault is mined after the next one.
pub fn unasked(cx: &Cx<'_, Publish>, vault: &Vault, timeout: Duration) -> Result<(), Error> {
    let is_on = vault.settings().is_some() && vault.thresholds().mined_per_day > 0;
    if !is_on || require_writer(cx, vault).is_err() {
        return Ok(());
    }
    match Gate::open(cx, vault, timeout) {
        Err(error) if error.cause == Cause::Busy => Ok(()),
        gate => propose::run(&gate?, None, false).map(drop),
    }
}

impl Reply for Mined {
    fn render(&self, screen: &Screen) -> String {
        let mut text: String = self.proposed.iter().map(|one| one.line(screen)).collect();
        text += &screen.table(self.waiting.iter().take(20).map(|one| {
            let said = screen.paint(FAINT, &format!("{}×", one.said));
            [screen.paint(FAINT, &one.kind), said, printable(&one.text).into()]
        }));
        text.extend(
            self.not_working.iter().map(|one| screen.paint(CAUTION, &one.describe()) + "\n"),
        );
        let held = if self.waiting.is_empty() {
            String::new()
        } else {
            format!("; {} held back, which --limit proposes", self.waiting.len())
        };
        let made = format!("{} made{held}.", count(self.proposed.len(), "proposal"));
        text + &queue::how_to_answer(&self.orders).unwrap_or(made) + "\n"
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }
}
