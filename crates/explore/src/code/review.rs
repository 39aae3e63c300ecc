//! `code review`: what a change means for the notes, for a pull request or a commit.

use std::path::Path;
use std::time::Instant;

use rutter_context::{Cause, Cx, Depth, Error, Exit, Op, PLACE, Read, Reply, Screen, TIMEOUT};
use rutter_core::decode::decode;
use rutter_core::reference::{Part, Reference};
use rutter_core::secrets::redact;
use rutter_core::text::{code_span, one_line, printable, truncate};
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory, Target, claims, judge};
use rutter_index::read_note;
use rutter_vault::git::history::History;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store::root;
use super::why::section;

const CLAIM_CHARS: usize = 300;
const STALE: &str = "Claims whose evidence this changes";
const GOVERNING: &str = "Decisions about the files that this touches";
const REMEDY: &str =
    "Correct or supersede the note. If it still holds, `rutter note confirm` pins the new text.";
const NOTHING: &str = "No note rests on what has changed.\n";

#[derive(Default, Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Text,
    Markdown,
    /// Annotations of GitHub Actions, and the Markdown in the job's summary
    Github,
}

/// List the claims that a change makes stale, and the decisions about the files that it touches
///
/// It exits with 1 if a claim has become stale. One that was stale before the change is left to `check`.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Review {
    /// The commit or branch to compare with [default: HEAD, which gives the uncommitted changes]
    #[arg(value_name = "COMMIT")]
    since: Option<String>,
    /// With markdown and github, which others read, only the team's vault is used [default: text]
    #[arg(long)]
    format: Option<Format>,
}

/// What a change means for the notes.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reviewed {
    stale: Vec<Concern>,
    decisions: Vec<Concern>,
    #[serde(skip)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
struct Concern {
    /// The note, from the repository's root if it is the team's.
    note: String,
    /// What it says.
    text: String,
    /// The file that has changed, and the line that was cited.
    path: String,
    line: u32,
}

impl Concern {
    fn of(root: &Path, one: &Attached) -> Self {
        let location = Path::new(&one.place.0).join(&one.place.1);
        let own = location.strip_prefix(root).map(|path| path.to_string_lossy().replace('\\', "/"));
        let marked = one.citation.as_ref().zip(read_note(&location).ok());
        let claims = marked.map(|(citation, text)| claims::resting_on(&text, &citation.written));
        let claims: Vec<String> = claims.into_iter().flatten().map(|(_, claim)| claim).collect();
        let whole = if one.text.is_empty() { &one.title } else { &one.text };
        let text = if claims.is_empty() { whole.clone() } else { claims.join(" ") };
        let cited = Reference::parse(&one.code).ok().filter(|_| one.citation.is_some());
        let line = match cited.as_ref().map(|cited| (&cited.path, &cited.part)) {
            Some((_, Part::Lines(span))) => Some(span.start),
            Some((path, part)) => read_note(&root.join(path))
                .ok()
                .and_then(|text| Some(judge::cited(path, text).lines_of(part)?.start)),
            None => None,
        };
        Self {
            note: own.unwrap_or(one.reference.clone()),
            text: truncate(&one_line(&redact(&text)), CLAIM_CHARS).into(),
            path: cited.map_or(one.code.clone(), |cited| cited.path),
            line: line.unwrap_or(1),
        }
    }

    fn annotation(&self, level: &str, title: &str, remedy: &str) -> String {
        let escaped = |text: &str| printable(&one_line(text)).replace('%', "%25");
        let file = escaped(&self.path).replace(',', "%2C").replace(':', "%3A");
        let message = escaped(&format!("{}: {} {remedy}", self.note, self.text));
        format!("::{level} file={file},line={},title={title}::{message}\n", self.line)
    }
}

impl Op for Review {
    const NAME: &'static str = "code review";
    type Access = Read;
    type Reply = Reviewed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Reviewed, Error> {
        let (root, format) = (root(cx)?, self.format.unwrap_or_default());
        let history = History { folder: &root, deadline: Instant::now() + TIMEOUT };
        let unknown = |error| {
            Cause::Git
                .error(error)
                .hint("name a commit that this clone has; in CI, fetch more than one")
        };
        let given = self.since.unwrap_or("HEAD".into());
        // What the other branch has gained meanwhile is not this change's doing.
        let since = Some(&given)
            .filter(|it| !it.starts_with('-'))
            .and_then(|it| history.fork_from(it))
            .unwrap_or(given);
        let files = history.changed_since(&since).map_err(unknown)?;
        let targets: Vec<Target> =
            files.into_iter().map(|path| Target { path, symbol: None }).collect();
        let is_teams_alone = format != Format::Text || cx.config.home.is_none();
        let sources = match cx.project_vault_folder().filter(|_| is_teams_alone) {
            Some(team) => SearchSources::of(cx, Vault::open(&team)?)?,
            None => SearchSources::open(cx)?,
        };
        let memory = Memory::open(cx, &sources, &root, Depth::Thorough)?;
        let is_shown =
            |one: &Attached| format == Format::Text || Path::new(&one.place.0).starts_with(&root);
        let held_before = |one: &Attached| {
            let cited = one.citation.as_ref()?.reference()?;
            let path = Reference::parse(&one.code).ok()?.path;
            let old = judge::cited(&path, decode(&history.file_at(&since, &path)?).ok()?);
            old.find(&cited.part, cited.pin.as_ref()?, None)
        };
        let (mut stale, mut others): (Vec<_>, Vec<_>) = memory
            .citations(&targets)
            .into_iter()
            .filter(is_shown)
            .partition(|one| one.evidence.is_stale());
        stale.retain(|one| held_before(one).is_some());
        others.splice(..0, memory.governing(&targets).into_iter().filter(is_shown));
        let mut seen: foldhash::HashSet<_> = stale.iter().map(|one| one.place.clone()).collect();
        others.retain(|one| seen.insert(one.place.clone()));
        let concerns = |all: Vec<Attached>| all.iter().map(|one| Concern::of(&root, one)).collect();
        let reply = Reviewed { stale: concerns(stale), decisions: concerns(others), format };
        let summary = cx.environment.variables.get(std::ffi::OsStr::new("GITHUB_STEP_SUMMARY"));
        if let Some(file) = summary.filter(|_| format == Format::Github) {
            disk::append(Path::new(file), reply.markdown().as_bytes())?;
        }
        Ok(reply)
    }
}

impl Reviewed {
    fn markdown(&self) -> String {
        let part = |title: &str, all: &[Concern], end: &str| {
            // In code spans, a note's words can become no link, mention or tag.
            let item = |one: &Concern| {
                let [note, path, text] = [&one.note, &one.path, &one.text].map(|it| code_span(it));
                format!("- {note}, on {path}: {text}\n")
            };
            let items: String = all.iter().map(item).collect();
            if items.is_empty() { items } else { format!("### {title}\n\n{items}\n{end}") }
        };
        let text = part(STALE, &self.stale, &format!("{REMEDY}\n\n"))
            + &part(GOVERNING, &self.decisions, "");
        if text.is_empty() { NOTHING.into() } else { text }
    }
}

impl Reply for Reviewed {
    fn render(&self, screen: &Screen) -> String {
        let line = |one: &Concern| {
            let place = screen.paint(PLACE, &one.note);
            format!(
                "- {place}, on {}:{}\n  {}\n",
                printable(&one.path),
                one.line,
                printable(&one.text)
            )
        };
        match self.format {
            Format::Markdown => self.markdown(),
            _ if self.stale.is_empty() && self.decisions.is_empty() => NOTHING.into(),
            Format::Github => {
                let stale =
                    self.stale.iter().map(|one| one.annotation("error", "Stale claim", REMEDY));
                stale
                    .chain(
                        self.decisions.iter().map(|one| one.annotation("notice", "Decision", "")),
                    )
                    .collect()
            }
            Format::Text => {
                let remedy = (!self.stale.is_empty()).then(|| format!("{REMEDY}\n"));
                let text = section(screen, STALE, self.stale.iter().map(line).chain(remedy))
                    + &section(screen, GOVERNING, self.decisions.iter().map(line));
                text.trim_start().into()
            }
        }
    }

    fn exit(&self) -> Exit {
        if self.stale.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
