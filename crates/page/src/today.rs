//! `page today`: where each project stands, and the user's goals.

use std::cmp::Reverse;

use rutter_context::{Cx, Error, Op, Page, Project, Projects, Read, View};
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_core::text::{fold, without_comments};
use rutter_sessions::record;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::rendering::Renderer;

/// List the projects and the goals
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Today {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Standing {
    /// The one last worked in comes first.
    projects: Vec<Card>,
    goals: Option<Goals>,
}

#[derive(Serialize, JsonSchema)]
struct Card {
    id: String,
    title: String,
    path: String,
    private: bool,
    /// As HTML, like `steps`.
    status: String,
    steps: String,
    #[schemars(with = "Option<String>")]
    last_session: Option<jiff::Timestamp>,
}

#[derive(Serialize, JsonSchema)]
struct Goals {
    path: String,
    html: String,
}

impl Op for Today {
    const NAME: &'static str = "page today";
    type Access = Read;
    type Reply = Data<Standing>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let (vault, renderer) = (&view.vault, Renderer::new(&view, Root::ThisVault));
        let (reader, all) = (view.reader(), Projects::load(vault));
        let card = |page: &Page| {
            let part = |heading, field| {
                renderer.passage(&page.path, &page.part(heading, field).join("\n"))
            };
            let project = Project { pages: vec![page] };
            Card {
                id: page.id.clone(),
                title: page.title.clone(),
                path: page.path.clone(),
                private: page.private,
                status: part("Status", "status"),
                steps: part("Next steps", "next_steps"),
                last_session: record::recent(vault, &project).next().map(|record| record.ended),
            }
        };
        let is_shown = |page: &&Page| reader.may_read_file(&page.path);
        let mut projects: Vec<Card> = all.pages().filter(is_shown).map(card).collect();
        projects.sort_by_key(|card| Reverse(card.last_session));
        let is_goals =
            |file: &str| vault.is_in(Role::Identity, file) && fold(path::stem(file)) == "goals";
        let goals = view.notes_where(is_goals).next().map(|(file, parsed)| {
            let body = without_comments(parsed.body());
            let lines: Vec<&str> = body.lines().filter(|line| !line.starts_with("# ")).collect();
            Goals { path: file.into(), html: renderer.passage(file, &lines.join("\n")) }
        });
        Ok(Data(Standing { projects, goals }))
    }
}
