//! `forget`: removes a session, a note or a source, with every copy that rutter has made of it.

mod erasure;
mod following;
mod history;
mod moves;
mod quotations;
mod target;
mod traces;

use std::collections::BTreeSet;

use rutter_context::{Cause, Cx, Error, Op, Publish, Reply, Screen, TIMEOUT};
use rutter_core::hash;
use rutter_core::text::printable;
use rutter_gate::Gate;
use rutter_sessions::Archive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::erasure::Erasure;
pub(crate) use self::following::follow;
use self::target::{Subject, Target};
use crate::remains::Remains;

/// Remove a session, a note or a source for good, with all of rutter's copies
///
/// This cannot be undone. Your other machines forget it when they sync. What was pushed already,
/// and the host's own transcript, are not touched; the reply says what they hold.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Forget {
    /// A session's id, as `rutter sessions` prints it, or the exact path of a note, a PDF or a source
    #[arg(required = true, value_name = "SESSION|NOTE")]
    target: String,
    /// Only list what would be removed
    #[arg(long)]
    dry_run: bool,
    /// Only if what would go or change still has this hash, as --dry-run --json printed it
    #[arg(long, value_name = "HASH")]
    seen: Option<String>,
}

/// What `forget` removed, and what it could not.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Forgotten {
    dry_run: bool,
    session: Option<String>,
    /// Files of the vault.
    removed: Vec<String>,
    /// Files that stay, without what they quoted or named of it.
    edited: Vec<String>,
    /// Files of the archive.
    archive: Vec<String>,
    /// How many more files go or change, which are private to other projects.
    unnamed: usize,
    /// Notes that cite it or link to it, and sessions that it was forked from. They stay.
    kept: Vec<String>,
    #[serde(flatten)]
    remains: Remains,
    /// The host's own transcripts, which are still there.
    transcripts: Vec<String>,
    /// Of what goes or changes, for `--seen`.
    hash: String,
}

impl Op for Forget {
    const NAME: &'static str = "forget";
    type Access = Publish;
    type Reply = Forgotten;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Forgotten, Error> {
        let Target { vault, subject, transcripts } = Target::named(cx, self.target.trim())?;
        vault.iter().try_for_each(|vault| rutter_gate::require_writer(cx, vault))?;
        let (archive, reader) = (Archive::of(cx)?, vault.as_ref().map(|vault| cx.reader(vault)));
        #[expect(clippy::disallowed_methods, reason = "any project may hold a copy")]
        let cx = &cx.for_all_projects();
        let gate = vault
            .as_ref()
            .filter(|_| !self.dry_run)
            .map(|vault| Gate::open(cx, vault, TIMEOUT))
            .transpose()?;
        let session = subject.sessions.first().cloned();
        let mut reply =
            Forgotten { dry_run: self.dry_run, session, transcripts, ..Forgotten::default() };
        let erasure = Erasure::plan(cx, vault.as_ref(), subject)?;

        if let Some(traces) = &erasure.traces {
            (reply.removed, reply.edited) = traces.files();
            reply.kept.clone_from(&traces.kept);
            reply.remains = Remains::of(cx, &traces.view.vault, &traces.worded());
            let listed = reply.removed.len() + reply.edited.len();
            for files in [&mut reply.removed, &mut reply.edited, &mut reply.kept] {
                files.retain(|file| {
                    reader.as_ref().is_some_and(|reader| traces.may_name(reader, file))
                });
            }
            reply.unnamed = listed - reply.removed.len() - reply.edited.len();
        }
        for id in reply.session.iter() {
            reply.archive =
                archive.files_of(id).iter().map(|file| file.display().to_string()).collect();
            reply.kept.extend(
                archive.holders_of_start(id).iter().map(|other| format!("session:{other}")),
            );
            for (file, _) in archive.without_turns_of(id)? {
                match archive.shows(rutter_sessions::archive::id_in(
                    &file.to_string_lossy().replace('\\', "/"),
                )) {
                    true => reply.edited.push(file.display().to_string()),
                    false => reply.unnamed += 1,
                }
            }
        }
        let plan = (&reply.removed, &reply.edited, &reply.archive, reply.unnamed);
        reply.hash = hash::short(serde_json::json!(plan).to_string().as_bytes(), 16);
        if self.seen.as_ref().is_some_and(|seen| *seen != reply.hash) {
            return Err(Cause::Conflict
                .error("what would be removed has changed since it was shown")
                .hint("nothing was forgotten; look at it again"));
        }
        if !self.dry_run {
            erasure.carry_out(cx, gate.as_ref())?;
        }
        Ok(reply)
    }
}

/// Forgets the sessions that another machine has. `cx` must see every project.
pub(crate) fn sessions(cx: &Cx<'_, Publish>, sessions: BTreeSet<String>) -> Result<(), Error> {
    let vault = cx.home_vault_if_any()?;
    let gate = vault.as_ref().map(|vault| Gate::open(cx, vault, TIMEOUT)).transpose()?;
    Erasure::plan(cx, vault.as_ref(), Subject { sessions, ..Subject::default() })?
        .carry_out(cx, gate.as_ref())
}

impl Reply for Forgotten {
    fn render(&self, _: &Screen) -> String {
        let verb = if self.dry_run { "Would forget" } else { "Forgot" };
        let what =
            self.session.as_ref().map_or("the note".into(), |id| format!("the session {id}"));
        let list =
            |files: &[String]| files.iter().map(|file| format!("  - {file}\n")).collect::<String>();
        let mut text = format!("{verb} {what}:\n{}{}", list(&self.removed), list(&self.archive));
        if !self.edited.is_empty() {
            text += &format!(
                "These stay, without what they quote or name of it:\n{}",
                list(&self.edited)
            );
        }
        if self.unnamed > 0 {
            text += &format!("And {} more, private to other projects.\n", self.unnamed);
        }
        if !self.kept.is_empty() {
            text += &format!(
                "These rest on it or link to it, and stay until you forget them too:\n{}",
                list(&self.kept)
            );
        }
        text += self.remains.warning().as_deref().unwrap_or("Git's history holds none of it.\n");
        for file in &self.transcripts {
            text += &format!("The host still has its own transcript: {file}\n");
        }
        printable(&text).into_owned()
    }
}
