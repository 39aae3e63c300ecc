//! `page keep`: makes a note of words that were recalled from a session or a commit.

use rutter_context::{Cause, Cx, Error, Op, ParsedNote, Projects, Publish, project};
use rutter_core::text::one_line;
use rutter_gate::{Gate, Intent, Outcome, ProposalKind, notes};
use rutter_records::Fields;
use rutter_sessions::Archive;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::words;

/// Keep what a session was told as a note of its project
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keep {
    /// The session that was told
    session: String,
    /// The item's place in its log
    at: usize,
    /// The words that were shown
    seen: String,
}

impl Op for Keep {
    const NAME: &'static str = "page keep";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let (archive, vault) = (Archive::of(cx)?, cx.home_vault()?);
        let session = archive.find(&self.session)?;
        let injection = words::logged(&archive, &session).into_iter().nth(self.at);
        let injection = injection.filter(|injection| injection.path.is_none());
        let reading = Cx::new(cx.environment)?;
        let words = injection.as_ref().and_then(|it| words::given(&reading, &session, it));
        let text = words.map(|words| words.text).filter(|text| *text == self.seen);
        let (Some(text), Some(reference)) = (text, injection.and_then(|it| it.reference)) else {
            return Err(Cause::Conflict
                .error("these are no longer the words that were shown")
                .hint("look at them again"));
        };

        // Recall keeps to one project, so the session that was told has the source's.
        let origin = archive.summary(&session)?.map(|summary| summary.origin).unwrap_or_default();
        let speaker = reference.starts_with("session:").then(|| archive.find(&reference));
        let speaker = speaker.transpose()?;
        let private = speaker.iter().chain([&session]).any(|id| archive.is_private(id));
        let projects = Projects::load(&vault);
        let page = origin.project.as_ref().and_then(|id| projects.with_id(id));
        let remote = origin.remotes.into_iter().next().filter(|_| private);
        let project = page.map(|page| projects.name_of(page).to_owned());
        let project = project.or(remote).or(origin.project_name);

        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let is_same =
            |(_, parsed): &(&str, &ParsedNote)| one_line(parsed.body()) == one_line(&text);
        if let Some((known, _)) = view.notes_where(|file| vault.is_curated(file)).find(is_same) {
            return Err(Cause::KnownAlready.error(format!("{known} says this already")));
        }
        let title = notes::first_sentence(&notes::words_of(&text));
        let folder = project::folder(&vault, Role::Notes, private);
        let (file, mut fields) =
            (notes::free_path(&view, &folder, &title, &text), Fields::default());
        fields.set("title", Some(title.clone()));
        fields.set("description", Some(notes::description(&text)));
        fields.set("project", project.clone());
        fields.set("created", Some(cx.today().to_string()));
        match reference.strip_prefix("commit:") {
            // A commit never changes, so it needs no pin.
            Some(hash) => fields.set("commit", Some(hash)),
            None => fields.set_list("sources", notes::pin_all(cx, &vault, &[reference])?),
        }
        view.put(&file, format!("{}\n{text}\n", fields.apply(&file, "")?))?;
        gate.edit(view, Intent { project, ..Intent::new(ProposalKind::Note, title) })
    }
}
