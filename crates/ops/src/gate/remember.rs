//! `remember`: proposes a note, a directive or a task.

use rutter_core::note::prose;
use rutter_core::text::{fold, one_line, slice, truncate};
use rutter_core::{path, secrets};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Intent, Kind, Outcome};
use crate::context::{Cx, PATIENCE, Publish};
use crate::note::{self, Fields, Placement};
use crate::operation::{Op, one_or_many};
use crate::view::{View, places};
use crate::{Error, directives, period, project};

const TITLE_CHARS: usize = 80;
const DESCRIPTION_CHARS: usize = 200;
const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "cf", "vs"];

/// Propose something for the vault to keep; it waits in the inbox until it is accepted
///
/// Inside a code repository it belongs to that project, unless you say --global. Secrets in it are
/// redacted.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Remember {
    /// What to keep, in full sentences that make sense alone
    #[arg(required = true)]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    text: Vec<String>,
    /// A directive is a standing rule, given to every session [default: note]
    #[arg(long)]
    kind: Option<Memory>,
    /// A short title [default: the first sentence]
    #[arg(long)]
    title: Option<String>,
    /// The evidence, such as src/retry.rs#lines=12-24; it is pinned, and watched for changes
    #[arg(long = "source", value_name = "REF")]
    sources: Vec<String>,
    /// The note that this one replaces
    #[arg(long, value_name = "NOTE")]
    supersedes: Option<String>,
    /// When a task falls due: 2027-03-14, tomorrow, 10d or 3w
    #[arg(long, value_name = "DATE")]
    due: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Memory {
    #[default]
    Note,
    Directive,
    Task,
    Observation,
    Tension,
}

impl Op for Remember {
    const NAME: &'static str = "remember";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let given = self.text.join(" ").replace("\r\n", "\n");
        let text = rutter_core::text::printable(&secrets::redact(given.trim())).into_owned();
        // A lone dash asks for standard input, which is not read.
        if text.is_empty() || text == "-" {
            return Err(
                Error::usage("there is nothing to remember").hint("give the text, in quotes")
            );
        }
        let (kind, role) =
            match self.kind.unwrap_or(if self.due.is_some() { Memory::Task } else { Memory::Note })
            {
                Memory::Note => (Kind::Note, Role::Notes),
                Memory::Directive => (Kind::Directive, Role::Notes),
                Memory::Task => (Kind::Task, Role::Tasks),
                Memory::Observation | Memory::Tension => (Kind::Observation, Role::Ops),
            };
        let vault = cx.vault_of_ours()?;
        let (door, mut view) = (cx.door(&vault, PATIENCE)?, View::open(&vault)?);
        let home = self.placement.settle(cx, &vault)?;
        let named = self.title.as_deref().map(|title| one_line(&secrets::redact(title)));
        let named = named.filter(|title| !title.is_empty());
        let title = named.clone().unwrap_or_else(|| first_sentence(&words_of(&text)));

        let is_same = |(_, reading): &(&str, &crate::view::Reading)| {
            one_line(reading.body()) == one_line(&text)
                && reading.note.frontmatter.text("project") == home.project
                && !reading.note.is_superseded()
        };
        let is_candidate = |file: &str| {
            kind != Kind::Task && vault.is_curated(file) && vault.is_private(file) == home.private
        };
        if let Some((known, _)) = view.notes_where(is_candidate).find(is_same) {
            return Err(Error::refused("known-already", format!("{known} says this already"))
                .hint("`rutter note set` changes its fields"));
        }
        let kind_name =
            if self.kind == Some(Memory::Tension) { "tension".into() } else { kind.name() };
        let below = if role == Role::Ops { format!("/{kind_name}s") } else { String::new() };
        let file = free_path(
            &view,
            &(project::folder(&vault, role, home.private) + &below),
            &title,
            &text,
        );
        let mut fields = Fields::default();
        fields.set("type", (kind != Kind::Note).then_some(kind_name));
        // A rule or a task is shown by its words; a note without a title, by its file's name.
        fields.set("title", named.or((kind == Kind::Note).then(|| title.clone())));
        fields.set("description", (kind == Kind::Note).then(|| description(&text)));
        fields.set(
            "status",
            [(Kind::Directive, "active"), (Kind::Task, "open"), (Kind::Observation, "pending")]
                .into_iter()
                .find(|one| one.0 == kind)
                .map(|one| one.1),
        );
        fields.set(
            "due",
            self.due
                .as_deref()
                .map(|due| period::due(due, cx))
                .transpose()?
                .map(|day| day.to_string()),
        );
        fields.set("project", home.project.clone());
        fields.set("created", Some(cx.today().to_string()));
        fields.set_list("sources", note::pin_all(cx, &vault, &self.sources)?);
        let mut notices = note::near_duplicates(cx, &view, home.private, &title, &text);
        view.put(&file, format!("{}\n{text}\n", fields.apply(&file, "")?))?;
        if let Some(old) = &self.supersedes {
            let old = note::find(cx, &view, old)?;
            notices.retain(|notice| !notice.contains(&old));
            note::supersede(&mut view, &old, &file)?;
        }
        notices.extend((secrets::redact(&given) != given).then(|| "a secret was redacted".into()));
        notices.extend(home.remark());
        if kind == Kind::Directive && self.supersedes.is_none() {
            notices.extend(directives::reconcile(&mut view, &file)?);
        }
        let gist = format!(
            "{}:{}",
            home.project.as_deref().unwrap_or_default(),
            fold(&one_line(&text)).trim_end_matches(['.', '!'])
        );
        let intent = Intent { gist: Some(gist), project: home.project, ..Intent::new(kind, title) };
        let mut outcome = super::propose(cx, &door, view, intent)?;
        outcome.notices.extend(notices);
        Ok(outcome)
    }
}

/// Without markup, unless that is all there is.
fn words_of(text: &str) -> String {
    Some(prose(text)).filter(|words| !words.is_empty()).unwrap_or_else(|| text.into())
}

/// The opening words of a new note, after its title.
pub(crate) fn description(text: &str) -> String {
    let after_title = text.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
    let words = words_of(after_title.map_or(text, |(_, body)| body));
    truncate(&one_line(&words), DESCRIPTION_CHARS).into_owned()
}

pub(crate) fn first_sentence(text: &str) -> String {
    let line = one_line(text.lines().next().unwrap_or_default());
    let is_whole = |sentence: &&str| {
        let last_word = sentence.rsplit([' ', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&fold(last_word).as_str())
    };
    let mut openings = line.match_indices(". ").map(|(end, _)| slice(&line, 0..end));
    let sentence = openings.find(is_whole).unwrap_or(&line);
    truncate(sentence.trim_end_matches('.'), TITLE_CHARS).into_owned()
}

/// A name that no note has, and that no waiting proposal has taken for another text.
pub(crate) fn free_path(view: &View, folder: &str, title: &str, text: &str) -> String {
    let others = super::Proposal::waiting(view).into_iter().filter(|other| other.summary() != text);
    let taken: Vec<String> = others.flat_map(|other| other.files).map(|file| file.path).collect();
    places::first_free(folder, &path::stem_for(title), "md", |place| {
        !view.exists(place)
            && !taken.iter().any(|other| other == place)
            && !crate::charter::is_charter(place)
    })
}
