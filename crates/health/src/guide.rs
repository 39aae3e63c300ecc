//! `help`: the few things worth doing from where the user stands.

use rutter_context::{Context, Cx, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen, View};
use rutter_core::text::count;
use rutter_design::reshape;
use rutter_device::connect;
use rutter_gate::Proposal;
use rutter_hosts::Host;
use rutter_records::Manifest;
use rutter_sessions::Archive;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, foreign};
use rutter_work::{OrderState, queue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// With fewer notes of their own, a user is still starting out.
const FEW_NOTES: usize = 5;
const MOST_STEPS: usize = 5;

/// Say what to do from here; `rutter help COMMAND` explains a command
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Help {}

#[derive(Default, Serialize, JsonSchema)]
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
    fn suggest(&mut self, holds: bool, command: &str, purpose: impl Into<String>) {
        self.steps.extend(
            holds.then(|| Step { command: format!("rutter {command}"), purpose: purpose.into() }),
        );
    }

    fn before_a_vault(cx: &Context<'_>, marked: Option<&std::path::Path>) -> Self {
        let tool = marked.map(|root| {
            match (foreign::is_ars_contexta(root), foreign::is_agentplane(root)) {
                (true, _) => "Ars Contexta",
                (_, true) => "Agentplane",
                _ => "Obsidian",
            }
        });
        let state = marked.zip(tool).map(|(root, tool)| {
            format!("{} is an {tool} vault, which rutter can search as it is.", root.display())
        });
        let mut guide =
            Self { state: state.unwrap_or("You have no vault yet.".into()), steps: Vec::new() };
        guide.suggest(marked.is_some(), "search \"a question\"", "Get the lines that answer it");
        guide.suggest(
            marked.is_some(),
            "init --dry-run",
            "See what adopting it would add; nothing of yours is changed",
        );
        guide.suggest(true, "tour", "See the whole loop, in a temporary folder");
        guide.suggest(
            marked.is_none() && cx.config.home.is_none(),
            "init ~/vault",
            "Make a vault, from a few questions",
        );
        guide.suggest(
            marked.is_none(),
            "search --vault DIR \"a question\"",
            "Search any folder of Markdown, with no set-up",
        );
        guide
    }

    fn within(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        let view = View::open(cx, vault)?;
        let manifest = Manifest::if_sound(&view);
        let is_own = |file: &&str| {
            vault.is_curated(file)
                && vault.role_of(file).is_none_or(|role| role == Role::Notes)
                && manifest.as_ref().is_none_or(|manifest| manifest.at(file).is_none())
        };
        let (notes, waiting) =
            (view.note_paths().filter(is_own).count(), Proposal::all(&view).len());
        let word = |word| manifest.as_ref().map(|manifest| manifest.design.word(word));
        let noun = if notes == 1 {
            word(rutter_derive::Word::Note).unwrap_or("note")
        } else {
            word(rutter_derive::Word::Notes).unwrap_or("notes")
        };
        let mut guide = Self {
            state: format!("The vault {} has {notes} {noun} of your own.", vault.root().display()),
            steps: Vec::new(),
        };

        let is_connected = Host::ALL
            .into_iter()
            .any(|host| connect::installed(cx, host).is_ok_and(|found| found.hooks));
        let wants_hooks = manifest
            .as_ref()
            .is_none_or(|manifest| manifest.design.has(rutter_derive::Feature::Hooks));
        let orders =
            queue::states(cx, &view)?.iter().filter(|state| **state == OrderState::Open).count();
        guide.suggest(
            waiting > 0,
            "inbox --review",
            format!("Decide on the {} in the inbox", count(waiting, "item")),
        );
        guide.suggest(
            !is_connected && wants_hooks,
            "connect claude",
            "Record and brief your sessions; or codex, gemini, cursor",
        );
        guide.suggest(
            is_connected && Archive::of(cx)?.count() == 0,
            "import --help",
            "Bring in your past sessions",
        );
        guide.suggest(
            orders > 0,
            "work run",
            format!("Have a model answer {}", count(orders, "work order")),
        );
        guide.suggest(
            manifest.as_ref().is_some_and(reshape::is_behind),
            "upgrade",
            "Take this version's templates and rules",
        );
        if notes < FEW_NOTES {
            guide.suggest(
                true,
                "note new \"Title\" --description \"…\"",
                format!(
                    "Write {} {}",
                    if notes == 0 { "the first" } else { "another" },
                    word(rutter_derive::Word::Note).unwrap_or("note")
                ),
            );
            guide.suggest(manifest.is_some(), "why", "See this vault's design, and its reasons");
            guide.suggest(true, "tour", "Take the tutorial, in a temporary folder");
        } else {
            guide.suggest(true, "search \"a question\"", "Get the lines that answer it");
            guide.suggest(true, "next", "See the most useful thing to do now");
            guide.suggest(true, "ask \"a question\"", "Learn how to run a vault");
        }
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
            let mut guide =
                Guide { state: format!("The vault cannot be read: {error}"), steps: Vec::new() };
            guide.suggest(true, "doctor", "See what is wrong on this device");
            guide
        }))
    }
}

impl Reply for Guide {
    fn render(&self, screen: &Screen) -> String {
        let width =
            self.steps.iter().map(|step| step.command.chars().count()).max().unwrap_or_default();
        let step = |step: &Step| {
            format!(
                "  {}  {}\n",
                screen.paint(PLACE, &format!("{:width$}", step.command)),
                rutter_core::text::printable(&step.purpose)
            )
        };
        let foot = screen.paint(
            FAINT,
            "`rutter help --all` lists every command, and `rutter help COMMAND` explains one.",
        );
        format!(
            "{}\n\n{}\n{foot}\n",
            screen.paint(STRONG, &self.state),
            self.steps.iter().map(step).collect::<String>()
        )
    }
}
