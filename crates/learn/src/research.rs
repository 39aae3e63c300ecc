//! `sources add`: keeps what was found on the web, with where, when and how it was found.

use std::path::PathBuf;

use rutter_context::{Cause, Cx, Error, Op, Publish, checkouts, project};
use rutter_core::text::one_line;
use rutter_core::{frontmatter, secrets};
use rutter_gate::{Gate, Outcome, Placement, notes, policy};
use rutter_records::{Fields, Format, extract};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

/// Keep a fetched document in sources/, with its provenance
///
/// rutter fetches nothing itself. A source is raw evidence, outside the default search, so this needs
/// no approval; `learn` then makes knowledge of it.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Add {
    /// The document as it was fetched: Markdown, text, HTML or PDF
    file: PathBuf,
    /// Where it came from
    #[arg(long)]
    url: String,
    /// The question or search that led to it
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,
    /// What fetched it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
}

impl Op for Add {
    const NAME: &'static str = "sources add";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        if !self.url.contains("://") {
            return Err(Error::usage(
                "--url must be the document's address, such as https://example.com/page",
            ));
        }
        let given = cx.environment.absolute(&self.file);
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let vault = cx.writable_vault()?;
        let unreadable = |reason: String| {
            Cause::FileUnreadable.error(format!("cannot read {}: {reason}", self.file.display()))
        };
        let bytes = checkouts::read_named(cx, &given).map_err(unreadable)?;
        let raw = extract::text(Format::of_name(&name).unwrap_or(Format::Text), &bytes)
            .map_err(unreadable)?;
        let typed = [&raw, &self.url].into_iter().chain(&self.query).chain(&self.tool);
        let (text, notice) = (secrets::redact(&raw), secrets::notice(typed));
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let mut home = self.placement.settle(cx, &vault)?;
        let private_folder = vault.root().join(vault.folder(Role::Private));
        home.private |=
            dunce::canonicalize(given).is_ok_and(|file| file.starts_with(private_folder));
        let title = rutter_core::note::Note::parse("source.md", &text).title(&name);
        let file = notes::free_path(
            &view,
            &project::folder(&vault, Role::Sources, home.private),
            &title,
            "",
        );
        let mut fields = Fields::default();
        let clean = |text: String| one_line(&secrets::redact(&text));
        fields.set("title", Some(title));
        fields.set("url", Some(clean(self.url)));
        fields.set("retrieved", Some(format!("{:.0}", cx.now())));
        fields.set("query", self.query.map(clean));
        fields.set("tool", self.tool.map(clean));
        fields.set("sha256", Some(rutter_core::hash::sha256(&bytes)));
        fields.set("project", home.project);
        // The document's own frontmatter stays as text, so it is not taken for rutter's fields.
        let gap = if frontmatter::Frontmatter::parse(&text).body_start > 0 { "\n\n" } else { "\n" };
        view.put(&file, format!("{}{gap}{text}", fields.apply(&file, "")?))?;
        policy::refuse_if_read_only(cx, &view)?;
        let mut outcome = gate.record(&view, "Add a source")?;
        outcome.notices.extend(notice);
        Ok(outcome)
    }
}
