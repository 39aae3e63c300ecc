//! `note new`: makes a note, from a template if one is named.

use rutter_context::{Cause, Context, Cx, Error, Op, Publish, View, project};
use rutter_core::note::Note;
use rutter_core::path;
use rutter_core::text::{fold, one_line, slug};
use rutter_gate::{Filing, Gate, Intent, MODALITIES, Outcome, Placement, ProposalKind, notes};
use rutter_records::{Fields, fields};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::edit;

/// Make a note
///
/// No file is overwritten, and notes that are much like it are named.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct New {
    /// Best a whole claim, such as "Retries need an idempotency key"
    title: String,
    /// The note's body
    #[arg(long)]
    text: Option<String>,
    /// One line that says what the title does not
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// A note in a folder called templates; {{title}}, {{date}} and {{time}} are filled in [default: the vault's own]
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// A map to put it on; repeatable [default: one whose title it mentions, else the hub]
    #[arg(long = "topic", value_name = "MAP")]
    topics: Vec<String>,
    /// What kind of statement it makes
    #[arg(long, value_parser = MODALITIES)]
    modality: Option<String>,
    /// Evidence to pin, such as src/retry.rs#lines=12-24, or a URL; repeatable
    #[arg(long = "source", value_name = "REF")]
    sources: Vec<String>,
    /// A tag; repeatable
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Another field; repeatable
    #[arg(long, value_name = "FIELD=VALUE")]
    set: Vec<String>,
    /// A folder of the vault [default: that of the notes]
    #[arg(long, value_name = "DIR")]
    folder: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
    /// Only show what would be written
    #[arg(long)]
    dry_run: bool,
}

impl Op for New {
    const NAME: &'static str = "note new";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let title = one_line(&self.title);
        if title.is_empty() {
            return Err(Error::usage("a note needs a title"));
        } else if self.modality.as_deref().is_some_and(|modality| !MODALITIES.contains(&modality)) {
            let known = MODALITIES.join(", ");
            return Err(Error::usage(format!("the modality must be one of {known}")));
        }
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let home = self.placement.settle(cx, &vault)?;
        let words = self.description.iter().chain(&self.tags);
        let about = words.fold(title.clone(), |about, word| about + " " + word);
        let filing = Filing::of(&view, &self.topics, &about)?;
        let file = self.place(&view, &title, home.private, filing.folder.as_deref())?;

        // The vault's own template has headings to write under, which given text would leave empty.
        let chosen =
            self.template.as_ref().or(filing.template.as_ref().filter(|_| self.text.is_none()));
        let filled = chosen.map(|name| from_template(cx, &view, name, &title));
        let mut text = filled.transpose()?.unwrap_or_default();
        let template = Note::parse(&file, &text);
        let mut fields = Fields::default();
        fields.set("type", filing.kind.clone().filter(|_| chosen.is_none()));
        fields.set("description", self.description.as_deref().map(one_line));
        if !self.topics.is_empty() || template.frontmatter.list("topics").is_empty() {
            fields.set_list("topics", filing.topics(&view, &file));
        }
        fields.set("modality", self.modality);
        fields.set("project", home.project.clone());
        let is_undated = template.frontmatter.text("created").is_none();
        fields.set("created", is_undated.then(|| cx.today().to_string()));
        let with_own = |name, more: Vec<String>| {
            if more.is_empty() { more } else { [template.frontmatter.list(name), more].concat() }
        };
        fields.set_list("tags", with_own("tags", self.tags));
        fields.set_list("sources", with_own("sources", notes::pin_all(cx, &vault, &self.sources)?));

        let has_title = template.headings.first().is_some_and(|first| first.level == 1);
        let body = text.split_off(template.frontmatter.body_start);
        let mut frontmatter = fields.apply(&file, &text)?;
        for assignment in &self.set {
            frontmatter = edit::assign(cx, &view, &file, &frontmatter, assignment)?;
        }
        let heading = if has_title { String::new() } else { format!("# {title}") };
        let given = self.text.as_deref().unwrap_or_default().trim();
        let parts = [heading.as_str(), given, body.trim()];
        let parts = if has_title { [body.trim(), given, ""] } else { parts };
        let body =
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        // What a template says is the same in all its notes.
        let mut notices = notes::near_duplicates(&view, home.private, &title, given);
        notices.extend(home.remark());
        view.put(&file, format!("{frontmatter}\n{body}\n"))?;

        let intent = Intent {
            dry_run: self.dry_run,
            project: home.project,
            ..Intent::new(ProposalKind::Note, format!("Make {file}"))
        };
        let mut outcome = gate.edit(view, intent).map_err(|error| {
            match error.message.contains("is required") {
                true => error.hint(
                    "nothing was changed; --description, --topic and --set FIELD=VALUE fill in \
                     fields",
                ),
                false => error,
            }
        })?;
        outcome.notices.extend(notices);
        Ok(outcome)
    }
}

impl New {
    fn place(
        &self,
        view: &View,
        title: &str,
        private: bool,
        usual: Option<&str>,
    ) -> Result<String, Error> {
        let vault = &view.vault;
        let folder = match self.folder.as_deref().or(usual).map(|given| {
            path::inside(given).filter(|folder| path::is_portable(folder)).ok_or(given)
        }) {
            None => project::folder(vault, Role::Notes, private),
            Some(Ok(folder)) if private && !vault.is_private(&folder) => {
                format!("{}/{folder}", vault.folder(Role::Private))
            }
            Some(Ok(folder)) => folder,
            Some(Err(given)) => {
                return Err(Cause::PathRefused.error(format!(
                    "`{given}` is not a folder inside the vault that every system can hold"
                )));
            }
        };
        let file =
            path::join(&folder, &format!("{}.md", path::stem_for(title))).unwrap_or_default();
        let is_twin = |other: &&str| {
            path::parent(other) == path::parent(&file)
                && slug(path::stem(other)) == slug(title)
                && !slug(title).is_empty()
        };
        let existing = || Some(file.as_str()).filter(|file| view.exists(file));
        match view.note_paths().find(is_twin).or_else(existing) {
            Some(twin) => Err(Cause::Conflict
                .error(format!("{twin} exists already"))
                .hint("`rutter note set` changes it; or choose another title")),
            None => Ok(file),
        }
    }
}

fn from_template(cx: &Context<'_>, view: &View, name: &str, title: &str) -> Result<String, Error> {
    let bare = |file: &str| slug(path::stem(file)).trim_end_matches("-template").to_owned();
    let is_template = |file: &&str| path::is_template(file) && path::is_markdown(file);
    let templates: Vec<&str> = view.note_paths().filter(is_template).collect();
    let is_named = |file: &&&str| {
        **file == name
            || fold(path::stem(file)) == fold(name)
            || [slug(name), path::stem_for(name)].contains(&bare(file))
    };
    // One that the user has put elsewhere comes before a generated one.
    let found =
        templates.iter().filter(is_named).min_by_key(|file| view.vault.is_in(Role::Ops, file));
    let file = found.ok_or_else(|| {
        let names: Vec<String> = templates.iter().map(|file| bare(file)).collect();
        let hint = if names.is_empty() {
            "put one in a folder called templates".into()
        } else {
            format!("there are: {}", names.join(", "))
        };
        Cause::NotFound.error(format!("there is no template `{name}`")).hint(hint)
    })?;
    let now = cx.now().to_zoned_datetime(jiff::tz::TimeZone::system());
    // The title may hold anything, so it enters the frontmatter only as a quoted value.
    const STAND_IN: &str = "TitleOfTheNewNote";
    let mut text = fields::text_of(view, file)?
        .replace("{{title}}", STAND_IN)
        .replace("{{time}}", &now.strftime("%H:%M").to_string());
    for placeholder in ["{{date}}", "{{date:YYYY-MM-DD}}"] {
        text = text.replace(placeholder, &now.date().to_string());
    }
    let mut fields = Fields::default();
    let own = Note::parse(file, &text).frontmatter.fields.into_iter();
    for (name, value) in own.filter(|(_, value)| value.to_string().contains(STAND_IN)) {
        let escaped = rutter_core::frontmatter::quote(title);
        let escaped = escaped.get(1..escaped.len() - 1).unwrap_or_default();
        let json = value.to_string().replace(STAND_IN, escaped);
        fields.set(&name, serde_json::from_str::<serde_json::Value>(&json).ok());
    }
    fields.unset("_schema");
    Ok(fields.apply(file, &text)?.replace(STAND_IN, title))
}
