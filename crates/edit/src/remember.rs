//! `remember`: proposes a note, a directive or a task.

use rutter_context::{Cause, Cx, Error, Op, ParsedNote, Publish, one_or_many, period, project};
use rutter_core::secrets;
use rutter_core::text::{fold, one_line};
use rutter_gate::{
    Gate, Intent, Outcome, Placement, ProposalKind, directives, notes, refuse_private_words,
};
use rutter_records::Fields;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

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
    /// Propose it for the team's vault in this repository, and not for your own
    #[arg(long, conflicts_with_all = ["global", "private", "project"])]
    team: bool,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
}

// What `remember` can propose.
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
                Memory::Note => (ProposalKind::Note, Role::Notes),
                Memory::Directive => (ProposalKind::Directive, Role::Notes),
                Memory::Task => (ProposalKind::Task, Role::Tasks),
                Memory::Observation | Memory::Tension => (ProposalKind::Observation, Role::Ops),
            };
        let vault = match cx.writable_vault() {
            _ if self.team => cx.team_vault()?,
            Err(error)
                if error.cause == Cause::NoHomeVault && cx.project_vault_folder().is_some() =>
            {
                return Err(error.hint("`remember --team` proposes it for the team; `rutter setup` makes a vault of your own"));
            }
            own => own?,
        };
        if cx.is_project_vault(&vault) {
            refuse_private_words(
                cx,
                &format!("{} {text}", self.title.as_deref().unwrap_or_default()),
            )?;
        }
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let home = self.placement.settle(cx, &vault)?;
        if self.team && (home.private || home.project.is_some()) {
            return Err(Error::usage(
                "what is for the team can be neither private nor another project's",
            ));
        }
        let named = self.title.as_deref().map(|title| one_line(&secrets::redact(title)));
        let named = named.filter(|title| !title.is_empty());
        let title = named.clone().unwrap_or_else(|| notes::first_sentence(&notes::words_of(&text)));

        let is_same = |(_, parsed): &(&str, &ParsedNote)| {
            one_line(parsed.body()) == one_line(&text)
                && parsed.note.frontmatter.text("project") == home.project
                && rutter_records::directives::is_active(&parsed.note)
                // A note with a rule's words is not given to sessions, as the rule would be.
                && (kind != ProposalKind::Directive
                    || parsed.note.frontmatter.word("type") == Some(kind.name()))
        };
        let is_candidate = |file: &str| {
            kind != ProposalKind::Task
                && vault.is_curated(file)
                && vault.is_private(file) == home.private
        };
        if let Some((known, _)) = view.notes_where(is_candidate).find(is_same) {
            return Err(Cause::KnownAlready
                .error(format!("{known} says this already"))
                .hint("`rutter note set` changes its fields"));
        }
        let kind_name =
            if self.kind == Some(Memory::Tension) { "tension".into() } else { kind.name() };
        let below = if role == Role::Ops { format!("/{kind_name}s") } else { String::new() };
        let folder = project::folder(&vault, role, home.private) + &below;
        let file = notes::free_path(&view, &folder, &title, &text);
        let mut fields = Fields::default();
        fields.set("type", (kind != ProposalKind::Note).then_some(kind_name));
        // A rule or a task is shown by its words; a note without a title, by its file's name.
        fields.set("title", named.or((kind == ProposalKind::Note).then(|| title.clone())));
        fields.set("description", (kind == ProposalKind::Note).then(|| notes::description(&text)));
        let status = match kind {
            ProposalKind::Directive => Some("active"),
            ProposalKind::Task => Some("open"),
            ProposalKind::Observation => Some("pending"),
            _ => None,
        };
        fields.set("status", status);
        let due = self.due.map(|due| period::due(&due, cx)).transpose()?;
        fields.set("due", due.map(|day| day.to_string()));
        fields.set("project", home.project.clone());
        fields.set("created", Some(cx.today().to_string()));
        let sources = notes::pin_all(cx, &vault, &self.sources)?;
        let mut notices = notes::near_duplicates(&view, home.private, &title, &text);
        // A task says what is not so yet.
        if kind != ProposalKind::Task {
            notices.extend(notes::weigh_claim(cx, &vault, &text, &sources)?);
        }
        fields.set_list("sources", sources);
        view.put(&file, format!("{}\n{text}\n", fields.apply(&file, "")?))?;
        if let Some(old) = &self.supersedes {
            let old = notes::find(cx, &view, old)?;
            notices.retain(|notice| !notice.contains(&old));
            notes::supersede(&mut view, &old, &file)?;
        }
        notices.extend(secrets::notice([&given].into_iter().chain(&self.title)));
        notices.extend(home.remark());
        if kind == ProposalKind::Directive && self.supersedes.is_none() {
            notices.extend(directives::reconcile(&mut view, &file)?);
        }
        let (project, claim) =
            (home.project.as_deref().unwrap_or_default(), fold(&one_line(&text)));
        let gist = format!("{project}:{}", claim.trim_end_matches(['.', '!']));
        let intent = Intent { gist: Some(gist), project: home.project, ..Intent::new(kind, title) };
        let mut outcome = gate.propose(view, intent)?;
        outcome.notices.extend(notices);
        Ok(outcome)
    }
}
