//! `note set` and `note supersede`: small changes that keep every other byte.

use rutter_context::{Cause, Context, Cx, Error, Op, Publish, View};
use rutter_core::citation;
use rutter_core::note::Note;
use rutter_core::text::{LineSpan, Lines};
use rutter_gate::notes::find;
use rutter_gate::{Gate, Intent, Outcome, ProposalKind, notes};
use rutter_records::{Fields, fields};
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// Fields that are lists even when they hold one item.
const LISTS: [&str; 6] = ["tags", "aliases", "sources", "paths", "remotes", "cssclasses"];

/// The team's vault if `given` is the reference or the path of a file there, with what that vault calls
/// the file. A bare name never leads from one's own vault to the team's.
fn vault_of<'a>(cx: &Cx<'_, Publish>, given: &'a str) -> Result<(Vault, &'a str), Error> {
    let mut vaults = cx.deciding_vaults()?;
    let Some(team) = vaults.pop_if(|last| cx.is_project_vault(last)) else {
        return Ok((vaults.remove(0), given));
    };
    let place = dunce::canonicalize(cx.environment.absolute(given));
    match given.strip_prefix(&cx.root_of(&team).to_string()) {
        Some(path) => Ok((team, path)),
        None if place.is_ok_and(|place| place.starts_with(team.root())) => Ok((team, given)),
        None => Ok((vaults.pop().unwrap_or(team), given)),
    }
}

/// Runs `change` on the note that `given` names, under the lock. It gives the change's title.
pub(super) fn on_note(
    cx: &Cx<'_, Publish>,
    given: &str,
    dry_run: bool,
    change: impl FnOnce(&mut View, &str) -> Result<String, Error>,
) -> Result<Outcome, Error> {
    let (vault, given) = vault_of(cx, given)?;
    let (gate, mut view) = Gate::begin(cx, &vault)?;
    let file = find(cx, &view, given)?;
    let project = view.note(&file).and_then(|parsed| parsed.note.frontmatter.text("project"));
    let title = change(&mut view, &file)?;
    gate.edit(view, Intent { dry_run, project, ..Intent::new(ProposalKind::Edit, title) })
}

/// Change a note's fields, or the text of one section
///
/// FIELD=VALUE sets a field, FIELD+=VALUE adds to a list and FIELD-=VALUE takes from one. A number,
/// true, false or a JSON list is stored as such. What is added to `sources` is pinned.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Set {
    /// A note's path or name
    note: String,
    /// Such as status=done or tags+=ops
    #[arg(value_name = "FIELD=VALUE")]
    fields: Vec<String>,
    /// Remove this field; repeatable
    #[arg(long, value_name = "FIELD")]
    unset: Vec<String>,
    /// Replace what stands under this heading
    #[arg(long, value_name = "HEADING", requires = "text")]
    section: Option<String>,
    /// The section's new text
    #[arg(long, requires = "section", allow_hyphen_values = true)]
    text: Option<String>,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Set {
    const NAME: &'static str = "note set";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let section = self.section.as_ref().zip(self.text.as_ref());
        if self.section.is_some() != self.text.is_some() {
            return Err(Error::usage("--section and --text go together"));
        } else if self.fields.is_empty() && self.unset.is_empty() && section.is_none() {
            return Err(Error::usage("there is nothing to set")
                .hint("give FIELD=VALUE, --unset FIELD, or --section with --text"));
        }
        on_note(cx, &self.note, self.dry_run, |view, file| {
            let mut text = fields::text_of(view, file)?;
            for assignment in &self.fields {
                text = assign(cx, view, file, &text, assignment)?;
            }
            let mut fields = Fields::default();
            self.unset.iter().for_each(|name| fields.unset(name));
            text = fields.apply(file, &text)?;
            if let Some((heading, new)) = section {
                text = with_section(file, &text, heading, new)?;
            }
            view.put(file, text)?;
            Ok(format!("Edit {file}"))
        })
    }
}

/// `text` after one `FIELD=VALUE`, `FIELD+=VALUE` or `FIELD-=VALUE`.
pub(super) fn assign(
    cx: &Context<'_>,
    view: &View,
    file: &str,
    text: &str,
    assignment: &str,
) -> Result<String, Error> {
    let note = Note::parse(file, text);
    let (left, given) = assignment
        .split_once('=')
        .ok_or_else(|| Error::usage(format!("`{assignment}` is not FIELD=VALUE")))?;
    let name = left.trim_end_matches(['+', '-']).trim();
    // `1.10` and `007` do not survive as numbers.
    let typed = serde_json::from_str::<Value>(given).ok().filter(|value| match value {
        Value::Array(items) => !items.iter().any(Value::is_array),
        Value::Number(number) => number.to_string() == given,
        other => other.is_boolean(),
    });
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let mut items = match &typed {
        Some(Value::Array(items)) => items.iter().map(shown).collect(),
        _ => vec![given.to_owned()],
    };
    if name == "sources" && !left.ends_with('-') {
        items = notes::pin_all(cx, &view.vault, &items)?;
    }
    let is_words = matches!(name, "tags" | "aliases");
    let mut list: Vec<Value> = match note.frontmatter.get(name) {
        Some(Value::Array(items)) => items.clone(),
        Some(Value::String(text)) if is_words => {
            let words = text.split(|c| c == ',' || c == ' ' && name == "tags").map(str::trim);
            words.filter(|word| !word.is_empty()).map(Into::into).collect()
        }
        other => other.filter(|value| !value.is_null()).cloned().into_iter().collect(),
    };
    let is_nested = |item: &Value| item.is_object() || item.is_array();
    let holds_more = |value: &Value| {
        value.is_object() || value.as_array().is_some_and(|items| items.iter().any(is_nested))
    };
    if left.ends_with(['+', '-']) && note.frontmatter.get(name).is_some_and(holds_more) {
        return Err(Cause::FrontmatterInvalid
            .error(format!("`{name}` is not a plain list"))
            .hint("change it in an editor"));
    }
    let is_meant = |known: &Value| {
        items.iter().any(|item| {
            shown(known) == *item || shown(known).split(citation::PIN_MARK).next() == Some(item)
        })
    };
    let mut fields = Fields::default();
    match left.chars().next_back() {
        Some('+') => {
            let scalar = typed.filter(|value| !value.is_array() && !LISTS.contains(&name));
            let new: Vec<Value> = items
                .iter()
                .filter(|item| !list.iter().any(|known| shown(known) == **item))
                .map(|item| scalar.clone().unwrap_or_else(|| item.as_str().into()))
                .collect();
            fields.set(name, Some([list, new].concat()));
        }
        Some('-') if !list.iter().any(is_meant) => {
            return Err(Cause::NotFound.error(format!("`{name}` does not hold `{given}`")).hint(
                format!("it holds: {}", list.iter().map(shown).collect::<Vec<_>>().join(", ")),
            ));
        }
        Some('-') => {
            list.retain(|known| !is_meant(known));
            fields.set(name, Some(list));
        }
        _ if LISTS.contains(&name) => fields.set(name, Some(items)),
        _ => fields.set(name, Some(typed.unwrap_or_else(|| given.into()))),
    }
    fields.apply(file, text)
}

fn with_section(file: &str, text: &str, name: &str, new: &str) -> Result<String, Error> {
    let (note, lines) = (Note::parse(file, text), Lines::new(text));
    let Some(section) = note.section(name.trim_start_matches(['#', ' '])).map(|one| one.section)
    else {
        let names: Vec<&str> = note.headings.iter().map(|heading| heading.text.as_str()).collect();
        let error = Cause::NotFound.error(format!("{file} has no section `{name}`"));
        return Err(error.hint(format!("it has: {}", names.join("; "))));
    };
    let heading = note.blocks.iter().find(|block| block.lines.start == section.start);
    let heading = heading.map_or(section.start, |block| block.lines.end);
    let range = lines.range(LineSpan::new(heading, heading)).end..lines.range(section).end;
    let mut edited = text.to_owned();
    edited.replace_range(range, format!("\n\n{}", new.trim_matches('\n')).trim_end());
    Ok(edited)
}

/// Mark a note as replaced by another
///
/// The old one stays as history: it ranks below the new one, is labelled, and is never injected.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Supersede {
    /// The note that no longer holds
    old: String,
    /// The note that replaces it
    new: String,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Supersede {
    const NAME: &'static str = "note supersede";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        on_note(cx, &self.old, self.dry_run, |view, old| {
            let new = find(cx, view, &self.new)?;
            notes::supersede(view, old, &new)?;
            Ok(format!("Supersede {old} by {new}"))
        })
    }
}
