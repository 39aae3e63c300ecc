//! `note promote`: proposes a personal note for the team's vault.

use rutter_context::{Cause, Cx, Error, Op, Publish, View, checkouts, project};
use rutter_core::reference::{Reference, Root};
use rutter_core::text::{count, one_line};
use rutter_core::{path, secrets};
use rutter_gate::{Gate, Intent, Outcome, ProposalKind, notes, refuse_private_words};
use rutter_records::{Fields, fields};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

/// Propose one of your own notes for the team's vault in this repository
///
/// It is refused if it holds a secret or private text. Citations that colleagues could not open, such
/// as those of your sessions, are left out. Your own copy stays.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Promote {
    /// Its name or its path in your vault
    note: String,
    /// Only show what would be proposed
    #[arg(long)]
    dry_run: bool,
}

impl Op for Promote {
    const NAME: &'static str = "note promote";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let home = View::open(cx, &cx.home_vault()?)?;
        let file = notes::find(cx, &home, &self.note)?;
        let (text, team) = (fields::text_of(&home, &file)?, cx.team_vault()?);
        let parsed =
            home.note(&file).filter(|_| home.vault.is_curated(&file) && path::is_markdown(&file));
        let parsed = parsed.ok_or_else(|| Error::usage(format!("{file} is no accepted note")))?;
        let repo = checkouts::around(&cx.environment.folder);
        let is_projects_own = parsed.note.frontmatter.text("project").is_some()
            && repo.is_some_and(|repo| checkouts::is_private(cx, &repo));
        if home.vault.is_private(&file) && !is_projects_own {
            return Err(Cause::PrivateLeak
                .error(format!("{file} is private"))
                .hint("if it need not be, `rutter note mv` takes it out of private/"));
        } else if secrets::has_any(&text) {
            return Err(Cause::PrivateLeak
                .error(format!("{file} holds what looks like a secret, or a <private> span"))
                .hint("take that out first"));
        }
        refuse_private_words(cx, parsed.body())?;

        let own = parsed.note.frontmatter.list("sources");
        let for_team = |source: &String| match Reference::parse(source) {
            _ if source.contains("://") => Some(Ok(source.clone())),
            Ok(Reference { root: Root::Repo(_), .. }) => {
                notes::pin_all(cx, &team, std::slice::from_ref(source))
                    .map(|mut all| all.pop())
                    .transpose()
            }
            _ => None,
        };
        let sources: Vec<String> = own.iter().filter_map(for_team).collect::<Result<_, _>>()?;
        let left_out = own.len() - sources.len();
        let mut fields = Fields::default();
        ["project", "visibility", "topics", "sources"]
            .into_iter()
            .for_each(|name| fields.unset(name));
        let text = fields.apply(&file, &text)?;
        // A footnote would still name what was left out.
        let is_kept = |line: &&str| {
            !line.starts_with("[^")
                || !own.iter().any(|it| line.contains(it) && !sources.contains(it))
        };
        let text: String = text.split_inclusive('\n').filter(is_kept).collect();
        let mut fields = Fields::default();
        fields.set_list("sources", sources);

        let (gate, mut view) = Gate::begin(cx, &team)?;
        let place =
            format!("{}/{}", project::folder(&team, Role::Notes, false), path::file_name(&file));
        if view.exists(&place) {
            return Err(Cause::KnownAlready
                .error(format!("the team's vault has {place} already"))
                .hint("edit that note, or rename yours"));
        }
        view.put(&place, fields.apply(&place, &text)?)?;
        let is_rule = parsed.note.frontmatter.word("type").as_deref() == Some("directive");
        let kind = if is_rule { ProposalKind::Directive } else { ProposalKind::Note };
        let intent = Intent {
            dry_run: self.dry_run,
            ..Intent::new(kind, one_line(&parsed.note.title(&file)))
        };
        let mut outcome = gate.propose(view, intent)?;
        let notice = || format!("{} that only you can open: left out", count(left_out, "source"));
        outcome.notices.extend((left_out > 0).then(notice));
        Ok(outcome)
    }
}
