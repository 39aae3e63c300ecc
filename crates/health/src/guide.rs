//! `help`: the few things worth doing from where the user stands.

use rutter_context::{Context, Cx, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen, View};
use rutter_core::text::printable;
use rutter_derive::{Feature, Word};
use rutter_device::connect;
use rutter_hosts::Host;
use rutter_records::Manifest;
use rutter_sessions::Archive;
use rutter_signals::{Facts, Signal, Surface};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, foreign};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::next;

/// With fewer notes of their own, a user is still starting out.
const FEW_NOTES: usize = 5;
const MOST_STEPS: usize = 5;
const SEARCH: [&str; 2] = ["search \"a question\"", "Get the lines that answer it"];

/// Say what to do from here; `rutter help COMMAND` explains a command
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Help {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Guide {
    state: String,
    steps: Vec<Step>,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    command: String,
    purpose: String,
}

impl Guide {
    /// Adds each step: the arguments of its command, and its purpose.
    fn with(mut self, steps: &[[&str; 2]]) -> Self {
        for [command, purpose] in steps {
            self.steps
                .push(Step { command: format!("rutter {command}"), purpose: (*purpose).into() });
        }
        self
    }

    fn new(state: String) -> Self {
        Self { state, steps: Vec::new() }
    }

    /// `marked` is the root of another tool's vault around the current folder.
    fn before_a_vault(cx: &Context<'_>, marked: Option<&std::path::Path>) -> Self {
        let tour = ["tour", "See the whole loop, in a temporary folder"];
        let Some(root) = marked else {
            let init = ["setup", "Make a vault, connect your agents and import their sessions"];
            let search = [
                "search --vault DIR \"a question\"",
                "Search any folder of Markdown, with no set-up",
            ];
            let guide = Self::new("You have no vault yet.".into()).with(&[tour]);
            return guide.with(cx.config.home.is_none().then_some(init).as_slice()).with(&[search]);
        };
        let tool = match (foreign::is_ars_contexta(root), foreign::is_agentplane(root)) {
            (true, _) => "Ars Contexta",
            (_, true) => "Agentplane",
            _ => "Obsidian",
        };
        let state =
            format!("{} is an {tool} vault, which rutter can search as it is.", root.display());
        let adopt =
            ["init --dry-run", "See what adopting it would add; nothing of yours is changed"];
        Self::new(state).with(&[SEARCH, adopt, tour])
    }

    fn within(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        let view = View::open(cx, vault)?;
        let manifest = Manifest::if_sound(&view);
        let is_own = |file: &&str| {
            vault.is_curated(file)
                && vault.role_of(file).is_none_or(|role| role == Role::Notes)
                && manifest.as_ref().is_none_or(|manifest| manifest.at(file).is_none())
        };
        let notes = view.note_paths().filter(is_own).count();
        let word = |word, usual| manifest.as_ref().map_or(usual, |one| one.design.word(word));
        let one = word(Word::Note, "note");
        let noun = if notes == 1 { one } else { word(Word::Notes, "notes") };
        let state = format!("The vault {} has {notes} {noun} of your own.", vault.root().display());

        let is_connected = Host::ALL
            .into_iter()
            .any(|host| connect::installed(cx, host).is_ok_and(|found| found.hooks));
        let wants_hooks =
            manifest.as_ref().is_none_or(|manifest| manifest.design.has(Feature::Hooks));
        let facts = Facts {
            lacks_host: !is_connected && wants_hooks,
            lacks_sessions: is_connected && Archive::of(cx)?.count() == 0,
            ..next::waiting(cx, &view)?
        };
        let step = |Signal { finding, command, .. }| Step { command, purpose: finding.remedy };
        let steps = facts.signals(Surface::Help).into_iter().map(step).collect();
        let mut guide = if notes < FEW_NOTES {
            let write = format!("Write {} {one}", if notes == 0 { "the first" } else { "another" });
            let why =
                manifest.as_ref().map(|_| ["why", "See this vault's design, and its reasons"]);
            Self { state, steps }
                .with(&[["note new \"Title\" --description \"…\"", &write]])
                .with(why.as_slice())
                .with(&[["tour", "Take the tutorial, in a temporary folder"]])
        } else {
            let next = ["next", "See the most useful thing to do now"];
            Self { state, steps }.with(&[
                SEARCH,
                next,
                ["ask \"a question\"", "Learn how to run a vault"],
            ])
        };
        guide.steps.truncate(MOST_STEPS);
        Ok(guide)
    }
}

impl Op for Help {
    const NAME: &'static str = "help";
    type Access = Read;
    type Reply = Guide;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Guide, Error> {
        let guide = cx.vault().and_then(|vault| match vault.settings() {
            Some(_) => Guide::within(cx, &vault),
            None => Ok(Guide::before_a_vault(cx, Vault::around(vault.root()))),
        });
        Ok(guide.unwrap_or_else(|error| {
            Guide::new(format!("The vault cannot be read: {error}"))
                .with(&[["doctor", "See what is wrong on this device"]])
        }))
    }
}

impl Reply for Guide {
    fn render(&self, screen: &Screen) -> String {
        let row = |step: &Step| {
            [format!("  {}", screen.paint(PLACE, &step.command)), printable(&step.purpose).into()]
        };
        let steps = screen.table(self.steps.iter().map(row));
        let foot =
            "`rutter help --all` lists every command, and `rutter help COMMAND` explains one.";
        format!("{}\n\n{steps}\n{}\n", screen.paint(STRONG, &self.state), screen.paint(FAINT, foot))
    }
}
