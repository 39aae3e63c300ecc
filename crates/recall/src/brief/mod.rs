//! `brief`: what a session is told when it starts.

mod activity;
mod sections;
mod warnings;

use std::time::Instant;

use rutter_context::{
    Cause, Context, Cx, Error, FAINT, Op, Page, Project, Projects, Read, Reply, STRONG, Screen,
    TIMEOUT,
};
use rutter_core::budget;
use rutter_core::budget::Section;
use rutter_core::prompt::{Marked, Prompt};
use rutter_corpus::Place;
use rutter_hosts::Host;
use rutter_records::inherited::hooks;
use rutter_sessions::Injection;
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resume;
use crate::resume::Session;
use sections::{BriefInputs, LAYOUT};

const DEFAULT_BUDGET: usize = 4_000;
/// Enough for the head and the line that says what was left out.
const LEAST_BUDGET: usize = 300;
/// Hosts replace a hook's output with a preview beyond 10,000 bytes.
pub(crate) const HOST_CAP_BYTES: usize = 9_500;

/// Print what a session in this project is told when it starts
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Brief {
    /// A project's name, id or remote [default: the repository around the current folder]
    #[arg(long)]
    project: Option<String>,
    /// At most this many characters [default: 4000, or `[brief] budget` in rutter.toml]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
    /// Print the shorter brief that a subagent gets
    #[arg(long)]
    subagent: bool,
    /// Also say why each part is there, where it comes from and how much of it fitted
    #[arg(long)]
    explain: bool,
}

/// Who is given the brief.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipient {
    Session,
    /// Has a task of its own, so it gets the rules and the status, and not the user's tasks.
    Subagent,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Briefing {
    project: Option<ProjectLabel>,
    /// Exactly what the hook injects; empty if that is nothing.
    text: String,
    budget: usize,
    /// With `--explain`, most important first.
    #[serde(skip_serializing_if = "Option::is_none")]
    parts: Option<Vec<Explanation>>,
}

#[derive(Serialize, JsonSchema)]
struct ProjectLabel {
    id: String,
    name: String,
    page: String,
}

#[derive(Serialize, JsonSchema)]
struct Explanation {
    title: String,
    why: &'static str,
    from: Vec<String>,
    lines: usize,
    /// How many of the lines fitted.
    shown: usize,
}

/// A section, with what `--explain` says of it.
struct Part {
    section: Section,
    why: &'static str,
    from: Vec<String>,
}

impl Op for Brief {
    const NAME: &'static str = "brief";
    type Access = Read;
    type Reply = Briefing;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Briefing, Error> {
        if self.budget.is_some_and(|budget| budget < LEAST_BUDGET) {
            return Err(Error::usage(format!("--budget must be at least {LEAST_BUDGET}")));
        }
        let vault = cx.home_vault()?;
        let projects = Projects::load(&vault);
        let here = || Repo::discover(&cx.environment.folder, Instant::now() + TIMEOUT);
        let repo = self.project.is_none().then(here).flatten();
        let project = match &self.project {
            Some(name) => Some(named(cx, &vault, &projects, name)?),
            None => repo.as_ref().and_then(|repo| projects.of_repo(repo)),
        };
        let label = |page: &Page| ProjectLabel {
            id: page.id.clone(),
            name: page.title.clone(),
            page: page.path.clone(),
        };
        let mut inputs = BriefInputs::new(cx, &vault, &projects, project.as_ref(), repo.as_ref())?;
        if !self.subagent {
            let place = match project.as_ref().filter(|_| self.project.is_some()) {
                Some(project) => Place::of_named(&vault, &projects, project),
                None => Place::of(cx, Some(&vault), &projects, repo.as_ref()),
            };
            inputs.past = resume::at_start(cx, &vault, &place, repo.as_ref(), None)?;
        }
        let audience = if self.subagent { Recipient::Subagent } else { Recipient::Session };
        let budget = self.budget.unwrap_or_else(|| budget_of(&vault, audience));
        let (text, parts) = compose(&inputs, audience, budget);
        Ok(Briefing {
            project: project.as_ref().map(|project| label(project.main())),
            text: text.to_string(),
            budget,
            parts: self.explain.then_some(parts),
        })
    }
}

fn named<'a>(
    cx: &Context<'_>,
    vault: &Vault,
    projects: &'a Projects,
    name: &str,
) -> Result<Project<'a>, Error> {
    let reader = cx.reader(vault);
    let mut found = projects.named(name);
    found.retain(|project| project.pages.iter().all(|page| reader.may_read_file(&page.path)));
    if found.len() > 1 {
        let choices: Vec<String> = found
            .iter()
            .map(|project| format!("{} ({})", project.main().id, project.main().path))
            .collect();
        return Err(Error::usage(format!("`{name}` names several projects"))
            .hint(format!("give an id: {}", choices.join(", "))));
    }
    found.pop().ok_or_else(|| {
        Cause::NotFound
            .error(format!("there is no project `{name}`"))
            .hint(format!("there are: {}", projects.titles().join(", ")))
    })
}

/// A brief, with what must be logged of it.
pub struct Given {
    pub text: Marked,
    /// Each directive in it, with its line.
    pub directives: Vec<(String, String)>,
    /// What the brief quotes of sessions and commits.
    pub quoted: Vec<Injection>,
}

/// The brief for a session in `repo`, unless there is nothing to tell.
pub fn for_session(
    cx: &Context<'_>,
    repo: Option<&Repo>,
    audience: Recipient,
    host: Host,
    session: Option<&Session<'_>>,
) -> Result<Option<Given>, Error> {
    let vault = cx.home_vault()?;
    let projects = Projects::load(&vault);
    let project = repo.and_then(|repo| projects.of_repo(repo));
    let past = || {
        let place = Place::of(cx, Some(&vault), &projects, repo);
        place.note(cx);
        resume::at_start(cx, &vault, &place, repo, session)
    };
    // Reading the past waits for git, so it runs beside the survey of the vault.
    let (inputs, past) = std::thread::scope(|scope| {
        let past = (audience == Recipient::Session).then(|| scope.spawn(past));
        let inputs = BriefInputs::new(cx, &vault, &projects, project.as_ref(), repo);
        (inputs, past.and_then(|past| past.join().ok()))
    });
    let mut inputs = inputs?;
    inputs.past = past.transpose()?.unwrap_or_default();
    inputs.is_oriented = host == Host::Claude
        && audience == Recipient::Session
        && hooks::orients_here(cx, vault.root());
    let text = compose(&inputs, audience, budget_of(&vault, audience)).0;
    let mut directives = inputs.directive_lines();
    directives.retain(|(_, line)| text.contains(line));
    let lines = inputs.past.into_iter().flat_map(|section| section.lines);
    let quoted = lines.filter(|line| text.contains(&line.text)).filter_map(|line| line.quotes);
    let quoted = quoted.collect();
    Ok((!text.is_empty()).then_some(Given { text, directives, quoted }))
}

/// Whether the budget leaves room to tell a session what the vault holds. `None` if it is empty.
pub fn shows_layout(cx: &Context<'_>, vault: &Vault) -> Result<Option<bool>, Error> {
    let projects = Projects::load(vault);
    let inputs = BriefInputs::new(cx, vault, &projects, None, None)?;
    let (_, parts) = compose(&inputs, Recipient::Session, budget_of(vault, Recipient::Session));
    Ok(parts.iter().find(|part| part.title == LAYOUT).map(|part| part.shown > 0))
}

fn budget_of(vault: &Vault, audience: Recipient) -> usize {
    let budget =
        vault.settings().and_then(|settings| settings.brief.budget).unwrap_or(DEFAULT_BUDGET);
    (if audience == Recipient::Subagent { budget / 2 } else { budget }).max(LEAST_BUDGET)
}

fn compose(
    inputs: &BriefInputs<'_>,
    audience: Recipient,
    budget: usize,
) -> (Marked, Vec<Explanation>) {
    let mut parts = inputs.parts(audience);
    parts.retain(|part| !part.section.lines.is_empty());
    if parts.is_empty() && inputs.project.is_none() {
        return Default::default();
    }
    let sections: Vec<Section> = parts.iter().map(|part| part.section.clone()).collect();
    let head = inputs.head(budget);
    let marked = |body: &str| Prompt::default().lines(&format!("{head}{body}").into()).marked();
    let mut room = budget.min(HOST_CAP_BYTES).saturating_sub(marked("").chars().count() + 1);
    let (text, shown) = loop {
        let fitted = budget::fit(&sections, room);
        let text = marked(&fitted.text);
        // Redaction may have made it longer.
        if text.len() <= HOST_CAP_BYTES && text.chars().count() <= budget || room == 0 {
            break (text, fitted.shown);
        }
        room = room.min(fitted.text.chars().count()) * 9 / 10;
    };
    let explain = |(Part { section, why, from }, shown): (Part, usize)| Explanation {
        lines: section.lines.len(),
        title: section.title,
        why,
        from,
        shown,
    };
    (text, parts.into_iter().zip(shown).map(explain).collect())
}

impl Reply for Briefing {
    fn render(&self, screen: &Screen) -> String {
        let mut text =
            if self.text.is_empty() { String::new() } else { format!("{}\n", self.text) };
        let Some(parts) = &self.parts else { return text };
        text +=
            &format!("\n{} of {} characters are used.\n", self.text.chars().count(), self.budget);
        for Explanation { title, why, from, lines, shown } in parts {
            text += &format!(
                "\n{} ({shown} of {lines} lines)\n{}\n",
                screen.paint(STRONG, title),
                screen.indent(why, "  ")
            );
            if !from.is_empty() {
                text += &(screen
                    .indent(&screen.paint(FAINT, &format!("From {}", from.join(", "))), "  ")
                    + "\n");
            }
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        let unknown = "the vault has no page for a project here yet; one is made when a session \
                       in a git repository ends";
        self.project.is_none().then(|| unknown.to_owned()).into_iter().collect()
    }
}
