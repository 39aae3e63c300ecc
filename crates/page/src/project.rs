//! `page decisions`: what was decided in one project, on what evidence, and what replaced it.

use std::cmp::Reverse;

use jiff::civil::Date;
use rutter_context::{Cause, Context, Cx, Error, Op, ParsedNote, Project, Projects, Read, View};
use rutter_context::{checkouts, kinds};
use rutter_core::reference::Reference;
use rutter_core::text::{Lines, fold};
use rutter_core::{date, path};
use rutter_gate::notes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::citations::CitationRenderer;
use crate::data::Data;
use crate::rendering::Renderer;
use crate::standpoint;

/// The fields and the words by which vaults mark a decision.
const FIELDS: [&str; 4] = ["type", "modality", "category", "kind"];
const WORDS: [&str; 3] = ["decision", "adr", "directive"];

/// List a project's decisions and standing rules, newest first
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decisions {
    /// The project's id; without it, those that belong to no project
    project: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    decisions: Vec<Decision>,
}

#[derive(Serialize, JsonSchema)]
struct Decision {
    #[serde(flatten)]
    note: Named,
    summary: String,
    /// It is a directive, which every session is given.
    rule: bool,
    team: bool,
    sources: Vec<Source>,
    superseded: bool,
    successor: Option<Named>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    #[serde(rename = "ref")]
    reference: String,
    title: String,
    date: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    /// A reference, or an address on the web.
    #[serde(rename = "ref")]
    reference: String,
    /// Only for a pinned source of a decision that still holds.
    state: Option<&'static str>,
}

impl Op for Decisions {
    const NAME: &'static str = "page decisions";
    type Access = Read;
    type Reply = Data<Listed>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let own = cx.vault()?;
        let (projects, reader) = (Projects::load(&own), cx.reader(&own));
        let find = |id: &String| {
            let mut named = projects.named(id).into_iter();
            let found = named.find(|project| reader.may_read_file(&project.main().path));
            found.ok_or_else(|| Cause::NotFound.error("there is no such project"))
        };
        let project = self.project.as_ref().map(find).transpose()?;
        let here = checkouts::around(&cx.environment.folder).and_then(|it| projects.of_repo(&it));
        let id_of = |project: &Option<Project<'_>>| project.as_ref().map(|it| it.main().id.clone());
        let areas: Vec<String> = projects.pages().filter_map(|page| page.area()).collect();
        let belongs = |file: &str, parsed: &ParsedNote| {
            let owners = kinds::owners(file, &parsed.note.folded_fields());
            let is_in = |area: &String| path::is_within(file, area);
            match &project {
                None => owners.is_empty() && !areas.iter().any(is_in),
                Some(project) if owners.is_empty() => {
                    project.pages.iter().filter_map(|page| page.area()).any(|area| is_in(&area))
                }
                Some(project) => owners.iter().any(|name| project.is_called(name)),
            }
        };
        let mut decisions = of_view(cx, &View::open(cx, &own)?, &belongs);
        // A team's vault is all about its repository.
        let team = cx.trusted_project_vault()?.filter(|team| team.root() != own.root());
        if let Some(team) = team.filter(|_| id_of(&here) == id_of(&project)) {
            decisions.extend(of_view(cx, &View::open(cx, &team)?, &|_, _| true));
        }
        // Records are numbered, so within a day the later name comes first.
        decisions.reverse();
        decisions.sort_by_cached_key(|one| (Reverse(one.note.date.clone()), one.superseded));
        Ok(Data(Listed { decisions }))
    }
}

fn is_decision(parsed: &ParsedNote) -> bool {
    let note = &parsed.note;
    let marks = FIELDS.iter().filter_map(|name| note.field(name)).chain(note.tags.iter().cloned());
    let mut marks = marks.map(|mark| fold(path::stem(&mark)));
    (marks.any(|mark| WORDS.contains(&mark.as_str())) || note.section("Decision").is_some())
        && !kinds::is_map(note)
        && !kinds::is_generated(note)
}

fn of_view(
    cx: &Context<'_>,
    view: &View,
    belongs: &dyn Fn(&str, &ParsedNote) -> bool,
) -> Vec<Decision> {
    view.preload();
    let root = standpoint::root_of(cx, &view.vault);
    let (renderer, cited) =
        (Renderer::new(view, root.clone()), CitationRenderer::new(cx, view, root.clone()));
    let named = |file: &str, parsed: &ParsedNote| Named {
        reference: format!("{root}{file}"),
        title: match is_rule(parsed) && parsed.note.field("title").is_none() {
            true => notes::first_sentence(&notes::words_of(parsed.body())),
            false => parsed.note.title(file),
        },
        date: parsed.note.date(file).or_else(|| stated_date(parsed)).map(|day| day.to_string()),
    };
    let decision = |(file, parsed): (&str, &ParsedNote)| {
        let superseded = parsed.note.is_superseded();
        let source = |written: String| match Reference::parse(&written) {
            Ok(reference) if reference.pin.is_some() => Source {
                state: (!superseded).then(|| cited.state(&reference)),
                reference: cited.address(&reference),
            },
            _ => Source { reference: written, state: None },
        };
        let successor = renderer.successor(file, parsed);
        Decision {
            note: named(file, parsed),
            summary: summary(parsed),
            rule: is_rule(parsed),
            team: cx.is_project_vault(&view.vault),
            sources: parsed.note.frontmatter.list("sources").into_iter().map(source).collect(),
            superseded,
            successor: successor.and_then(|other| Some(named(other, view.note(other)?))),
        }
    };
    let all = view.notes_where(|file| {
        view.vault.is_curated(file) && path::is_markdown(file) && !path::is_template(file)
    });
    all.filter(|(file, parsed)| is_decision(parsed) && belongs(file, parsed))
        .map(decision)
        .collect()
}

/// A decision record often gives its day in a line such as `**Date:** 2026-03-01`.
fn stated_date(parsed: &ParsedNote) -> Option<Date> {
    let is_date = |line: &&str| fold(line.trim_start_matches(['*', '-', ' '])).starts_with("date");
    parsed.body().lines().filter(is_date).find_map(date::find)
}

fn is_rule(parsed: &ParsedNote) -> bool {
    parsed.note.frontmatter.word("type").is_some_and(|kind| kind == "directive")
}

/// Its description, else the start of what it decides.
fn summary(parsed: &ParsedNote) -> String {
    let lines = Lines::new(&parsed.text);
    let section = parsed.note.section("Decision").map(|heading| lines.text(heading.section));
    let decided = section.and_then(|text| text.split_once('\n')).map(|(_, below)| below);
    let opening = || notes::description(decided.unwrap_or(parsed.body()).trim());
    parsed.note.field("description").unwrap_or_else(opening)
}
