//! `task done` and `task drop`. The file stays, and gains the outcome or the reason.

use rutter_context::{Context, Cx, Error, Op, Publish, View, project, require_unchanged};
use rutter_core::remarks;
use rutter_core::text::{count, fold, one_line};
use rutter_gate::{Gate, Intent, Offered, Outcome, ProposalKind, notes};
use rutter_records::{Fields, RecordFile, fields, inherited};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::naming::AllTasks;

/// Finish a task, with its outcome; its lessons are offered to the inbox
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Done {
    /// Its id, or some words of its title
    task: String,
    /// What came of it. A sentence that gives a cause or a rule is offered as a lesson
    #[arg(long, value_name = "TEXT")]
    outcome: Option<String>,
    /// Something that should outlast it; repeatable
    #[arg(long = "lesson", value_name = "TEXT")]
    lessons: Vec<String>,
    /// Only if the task still has this hash, as `rutter task list --json` printed it
    #[arg(long, value_name = "HASH")]
    seen: Option<String>,
}

/// Closes the task. Gives its file, and a notice if `sections` could not be kept there.
fn close(
    cx: &Context<'_>,
    view: &mut View,
    (given, seen): (&str, Option<&str>),
    status: &str,
    sections: &[(&str, String)],
) -> Result<(String, Option<String>), Error> {
    let vault = view.vault.clone();
    let all = AllTasks::of(cx, &vault)?;
    let record @ RecordFile { path, inherited, .. } = all.find(given)?;
    require_unchanged(path, seen, &record.hash())?;
    let file = path.clone();
    let mut fields = Fields::default();
    let mut sections = sections.iter().filter(|(_, words)| !words.trim().is_empty());
    if let Some(item) = inherited {
        inherited::close(view, item)?;
        let notice = format!(
            "it is a line of {}, which is only ticked; `rutter remember` keeps what you said of it",
            item.file
        );
        return Ok((item.file.into(), sections.next().map(|_| notice)));
    }
    fields.set("status", Some(status));
    fields.set("completed", Some(cx.today().to_string()));
    fields.unset("position");
    let mut text = fields.apply(&file, &fields::text_of(view, &file)?)?;
    for (heading, words) in sections {
        text = format!("{}\n\n## {heading}\n\n{}\n", text.trim_end(), words.trim());
    }
    view.put(&file, text).map(|()| (file, None))
}

impl Op for Done {
    const NAME: &'static str = "task done";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let outcome = self.outcome.unwrap_or_default();
        let listed: String =
            self.lessons.iter().map(|lesson| format!("- {}\n", one_line(lesson))).collect();
        let sections = [("Outcome", outcome.clone()), ("Lessons", listed)];
        let (file, notice) =
            close(cx, &mut view, (&self.task, self.seen.as_deref()), "done", &sections)?;
        let project = view.note(&file).and_then(|parsed| parsed.note.frontmatter.text("project"));
        let intent = Intent::new(ProposalKind::Task, format!("Finish {file}"));
        let mut reply = gate.edit(view, Intent { project: project.clone(), ..intent })?;
        reply.notices.extend(notice);
        let stated = remarks::sentences(&outcome).into_iter().filter(|sentence| {
            !remarks::Report::read(sentence).causes.is_empty()
                || remarks::worth_keeping("", sentence).is_some()
        });
        let mut offered = Vec::new();
        let lessons = self.lessons.iter().map(|lesson| one_line(lesson)).chain(stated);
        for lesson in lessons.filter(|lesson| !lesson.is_empty()) {
            match offer_lesson(cx, &gate, &vault, &file, project.clone(), &lesson)? {
                Offered::New(offer) => offered.push(offer.id),
                Offered::Dropped(reason) => reply.notices.extend(reason),
                Offered::Waiting | Offered::Barred => {}
            }
        }
        reply.notices.extend((!offered.is_empty()).then(|| {
            format!("{} in the inbox: {}", count(offered.len(), "lesson"), offered.join(", "))
        }));
        Ok(reply)
    }
}

/// Proposes a note that holds `lesson`, and links to the `task` that taught it.
fn offer_lesson(
    cx: &Context<'_>,
    gate: &Gate<'_>,
    vault: &Vault,
    task: &str,
    project: Option<String>,
    lesson: &str,
) -> Result<Offered, Error> {
    let mut view = View::open(cx, vault)?;
    let title = notes::first_sentence(lesson);
    let folder = project::folder(vault, Role::Notes, view.is_private(task));
    let file = notes::free_path(&view, &folder, &title, lesson);
    let mut fields = Fields::default();
    fields.set("title", Some(title.clone()));
    fields.set("description", Some(lesson));
    fields.set("category", Some("lesson"));
    fields.set("project", project.clone());
    fields.set("task", Some(format!("[[{}]]", task.trim_end_matches(".md"))));
    fields.set("created", Some(cx.today().to_string()));
    view.put(&file, format!("{}\n{lesson}\n", fields.apply(&file, "")?))?;
    let intent =
        Intent { gist: Some(fold(lesson)), project, ..Intent::new(ProposalKind::Note, title) };
    gate.offer(view, intent)
}

/// Give a task up; its file stays
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Abandon {
    /// Its id, or some words of its title
    task: String,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Only if the task still has this hash, as `rutter task list --json` printed it
    #[arg(long, value_name = "HASH")]
    seen: Option<String>,
}

impl Op for Abandon {
    const NAME: &'static str = "task drop";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let sections = [("Why it was dropped", self.reason.unwrap_or_default())];
        let (file, notice) =
            close(cx, &mut view, (&self.task, self.seen.as_deref()), "dropped", &sections)?;
        let mut reply = gate.edit(view, Intent::new(ProposalKind::Task, format!("Drop {file}")))?;
        reply.notices.extend(notice);
        Ok(reply)
    }
}
