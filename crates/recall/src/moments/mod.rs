//! What comes back unasked while a session runs: at a prompt, before a tool and after a failure.
//!
//! Each moment has a cue, which finds candidates. A test keeps few or none of them, and what the
//! agent has seen is dropped. The rest is fitted to the session's budget, marked and logged here.

mod chance;
mod explain;
mod instructions;
mod mute;
mod prompt;
mod quote;
mod tool;

use rutter_context::{Context, Error};
use rutter_core::prompt::{Marked, Prompt};
use rutter_core::text::{count, listed};
use rutter_hosts::Host;
use rutter_sessions::{Injection, Usage};
use rutter_vault::git::Repo;

use prompt::Asked;

pub use explain::{Explained, Recall};
pub(crate) use mute::Mute;
pub(crate) use tool::Cue;

/// The agent that is to be told.
pub struct Listener<'a> {
    pub host: Host,
    /// The archive's id of its session.
    pub session: &'a str,
    pub usage: &'a Usage,
}

/// What a hook answers.
pub struct Told {
    /// For the model.
    pub text: Marked,
    /// One line for the person.
    pub notice: Option<String>,
}

/// What one moment would bring.
#[derive(Default)]
struct Selection {
    head: &'static str,
    items: Vec<Item>,
    /// For the person, if the count of the items does not say it.
    notice: Option<String>,
    wants_notice: bool,
}

/// All that is quoted of one note, document, session or commit.
struct Item {
    noun: &'static str,
    text: String,
    injections: Vec<Injection>,
}

/// `find_repo` runs beside the search, since it waits for git. It always runs.
pub fn at_prompt(
    cx: &Context<'_>,
    listener: &Listener<'_>,
    prompt: &str,
    find_repo: impl FnOnce() -> Option<Repo> + Send,
) -> Result<Option<Told>, Error> {
    let shown = listener.usage.shown();
    let (host, session) = (listener.host, listener.session);
    let asked = Asked { prompt, host, session, shown: &shown, is_explained: false };
    let weighed = prompt::weigh(cx, asked, find_repo)?;
    weighed.selection.tell(listener.usage)
}

pub(crate) fn at_tool(
    cx: &Context<'_>,
    listener: &Listener<'_>,
    cue: &Cue<'_>,
) -> Result<Option<Told>, Error> {
    tool::select(cx, listener.session, || listener.usage.shown(), cue)?.tell(listener.usage)
}

impl Item {
    fn because(mut self, why: &str) -> Self {
        self.injections.iter_mut().for_each(|injection| injection.why = Some(why.into()));
        self
    }
}

impl Selection {
    fn text(&self) -> Option<Marked> {
        let items: Vec<&str> = self.items.iter().map(|item| item.text.as_str()).collect();
        (!items.is_empty())
            .then(|| Prompt::new(self.head).lines(&items.join("\n\n").into()).marked())
    }

    fn tell(self, usage: &Usage) -> Result<Option<Told>, Error> {
        let Some(text) = self.text() else { return Ok(None) };
        let mut nouns: Vec<&str> = self.items.iter().map(|item| item.noun).collect();
        nouns.sort_unstable();
        let counts: Vec<String> =
            nouns.chunk_by(|a, b| a == b).map(|same| count(same.len(), same[0])).collect();
        let notice = self.notice.unwrap_or_else(|| format!("rutter recalled {}", listed(&counts)));
        let mut injections: Vec<Injection> =
            self.items.into_iter().flat_map(|item| item.injections).collect();
        // The mark and the head take room too.
        let quoted: usize = injections.iter().map(|one| one.chars).sum();
        injections[0].chars += text.chars().count().saturating_sub(quoted);
        usage.add(&injections)?;
        Ok(Some(Told { text, notice: self.wants_notice.then_some(notice) }))
    }
}
