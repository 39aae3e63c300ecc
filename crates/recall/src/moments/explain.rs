//! `recall`: what a hook would bring, and why.

use std::path::PathBuf;
use std::time::Instant;

use rutter_context::{
    Cx, Error, FAINT, GOOD, Op, PLACE, Read, Reply, STRONG, Screen, TIMEOUT, one_or_many,
};
use rutter_core::text::{one_line, truncate};
use rutter_corpus::{Pending, Place, history};
use rutter_hosts::Host;
use rutter_sessions::{Archive, Shown};
use rutter_vault::git::Repo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prompt::{Asked, Verdict, Weighed};
use super::tool::Cue;
use super::{prompt, tool};

const PASSAGE_CHARS: usize = 90;

/// Show what a prompt would bring back unasked, and why
///
/// It prints what the hook would give the agent, then each turn and commit that was weighed.
/// Nothing is logged. `rutter brief` shows what a session is told at its start.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Recall {
    /// A prompt, as you would type it
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    prompt: Vec<String>,
    /// Instead, what comes before this shell command
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// Instead, what comes before an edit of this file
    #[arg(long, value_name = "FILE")]
    edit: Option<PathBuf>,
    /// Instead, what comes after a command that fails with this output
    #[arg(long, value_name = "OUTPUT")]
    error: Option<String>,
    /// As for this session, after what it has been given [default: a new one]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The host, whose own instruction files are not repeated [default: claude]
    #[arg(long)]
    host: Option<Host>,
}

/// What a hook would recall, and why.
#[derive(Serialize, JsonSchema)]
pub struct Explained {
    /// Exactly what the hook injects; empty if that is nothing.
    text: String,
    /// Why it is empty.
    silence: Option<&'static str>,
    /// The chance that one of the best turns or commits must have.
    bar: f32,
    /// The turns and commits that were weighed for a prompt, best first.
    candidates: Vec<Verdict>,
}

impl Recall {
    pub fn of_prompt(prompt: String) -> Self {
        Self { prompt: vec![prompt], ..Self::default() }
    }
}

impl Op for Recall {
    const NAME: &'static str = "recall";
    type Access = Read;
    type Reply = Explained;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Explained, Error> {
        let files = Vec::from_iter(self.edit.clone());
        let cues = [
            self.command.as_deref().map(Cue::Command),
            self.edit.is_some().then_some(Cue::Edit(&files)),
            self.error.as_deref().map(Cue::Failure),
        ];
        let mut cues: Vec<Cue<'_>> = cues.into_iter().flatten().collect();
        if cues.len() + usize::from(!self.prompt.is_empty()) != 1 {
            return Err(Error::usage("give a prompt, or one of --command, --edit and --error")
                .hint("for example: rutter recall \"why do we retry three times?\""));
        }
        cx.home_vault()?;
        let (archive, (place, repo)) = (Archive::of(cx)?, Place::of_caller(cx)?);
        history::index_sessions(cx, TIMEOUT)?;
        if let Some(repo) = &repo {
            history::index_commits(cx, &place, repo, Pending::All, TIMEOUT)?;
        }
        place.note(cx);
        let pick = |given: &String| archive.find(given);
        let session = self.session.as_ref().map(pick).transpose()?;
        let new = || Shown { muted: archive.muted(), ..Shown::default() };
        let shown = session.as_ref().map_or_else(new, |id| archive.usage(id).shown());
        let session = session.unwrap_or_default();
        let (weighed, nothing) = match cues.pop() {
            Some(cue) => {
                let selection = tool::select(cx, &session, || shown, &cue)?;
                let nothing = match cue {
                    Cue::Command(_) => "this project's history has no warning about this command",
                    Cue::Edit(_) => "this project's history has no decision about this file",
                    Cue::Failure(_) => {
                        "no session got past this error, or it is a test's or a linter's"
                    }
                };
                (Weighed { selection, ..Weighed::default() }, nothing)
            }
            None => {
                let (host, prompt) = (self.host.unwrap_or(Host::Claude), self.prompt.join(" "));
                let repo = || Repo::discover(&cx.environment.folder, Instant::now() + TIMEOUT);
                let nothing = "no note, document, turn or commit is likely enough to bear on it";
                let (prompt, session, shown) = (&prompt, &session, &shown);
                let asked = Asked { prompt, host, session, shown, is_explained: true };
                (prompt::weigh(cx, asked, repo)?, nothing)
            }
        };
        let text = weighed.selection.text();
        Ok(Explained {
            silence: text.is_none().then(|| weighed.skipped.unwrap_or(nothing)),
            text: text.unwrap_or_default().to_string(),
            bar: weighed.bar,
            candidates: weighed.verdicts,
        })
    }
}

impl Reply for Explained {
    fn render(&self, screen: &Screen) -> String {
        let mut text = match self.silence {
            Some(why) => format!("Nothing would be recalled: {why}.\n"),
            None => format!("{}\n", self.text),
        };
        if self.candidates.is_empty() {
            return text;
        }
        let percent = |share: f32| format!("{:.0}%", share * 100.0);
        let heading = format!(
            "Turns and commits; one of the best three needs a chance of {}",
            percent(self.bar)
        );
        text += &format!("\n{}\n", screen.paint(STRONG, &heading));
        for Verdict { reference, text: passage, chance, signs, recalled, why } in &self.candidates {
            let meaning = signs.cosine.map(|cosine| format!(", meaning {cosine:.2}"));
            let signs = format!(
                "words {}, {:.1} times an ordinary match{}",
                percent(signs.words),
                signs.lead,
                meaning.unwrap_or_default()
            );
            text += &format!(
                "{:>4}  {}  {}: {why}\n      {}\n      {}\n",
                percent(*chance),
                screen.paint(PLACE, reference),
                if *recalled { screen.paint(GOOD, "recalled") } else { "left out".into() },
                screen.paint(FAINT, &signs),
                screen.paint(FAINT, &truncate(&one_line(passage), PASSAGE_CHARS)),
            );
        }
        text
    }
}
