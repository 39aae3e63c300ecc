//! A session's record in the vault: a note of its own, and one line in the month's log.

use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use jiff::Timestamp;
use rutter_context::{Identity, Page, Policy, Project, Projects, project};
use rutter_core::frontmatter::{Frontmatter, quote};
use rutter_core::plan::{Change, Plan};
use rutter_core::text::{code_span, count, slice};
use rutter_core::{frontmatter, path};
use rutter_index::read_note;
use rutter_vault::git::Commit;
use rutter_vault::settings::{Level, Role};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The page's field for how many session records it has taken in.
pub const RECORDS_TAKEN: &str = "consolidated";
const FORMAT: u32 = 1;

const FENCE: &str = "```";

/// The branch, commits and uncommitted files with which a session ended.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub host: String,
    pub session: String,
    pub machine: String,
    pub branch: Option<String>,
    #[schemars(with = "String")]
    pub ended: Timestamp,
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// Absent outside a repository, or if git did not answer in time.
    pub dirty_files: Option<usize>,
}

impl Record {
    /// The plan that stores this record as `id`, with a page for its project if that is new.
    /// `None` if capture is off.
    pub fn plan(&self, id: &str, identity: Option<&Identity>, vault: &Vault) -> Option<Plan> {
        let mut plan = Plan::new(format!("hook:{}", self.host), "Record a session");
        let projects = Projects::load(vault);
        let known = identity.and_then(|identity| projects.of_identity(identity));
        let Policy { level, private } = Policy::of(vault, &projects, identity);
        if level == Level::Off {
            return None;
        }
        if private {
            project::shield_private(vault, &mut plan);
        }
        let recognisable = identity.filter(|identity| identity.is_recognisable());
        let project = recognisable.map(|identity| match &known {
            Some(project) => {
                if private == project.main().private {
                    project.learn_remote(vault, identity, &mut plan);
                }
                (project.main().id.clone(), identity.name.as_str())
            }
            None => (project::create(vault, identity, private, &mut plan), identity.name.as_str()),
        });
        let (project_id, name) =
            project.as_ref().map_or((None, "No project"), |(id, name)| (Some(id.as_str()), name));

        let ops = project::folder(vault, Role::Ops, private);
        // Names sort by time, so a brief reads only the newest files.
        let time = self.ended.strftime("%Y-%m-%d-%H%M%S%3f");
        let note = format!("{}/{time}-{id}.md", project::records_of(project_id));
        plan.create(
            format!("{ops}/{note}"),
            self.note(project_id, name, identity.and_then(|it| it.clone_key.as_deref())),
        );
        let month = self.ended.strftime("%Y-%m");
        let summary = self.summary().join(" · ");
        let line = format!("- {} · {name} · {summary} · [record](../{note})", self.time());
        let heading = format!("# Sessions, {month}\n\n");
        plan.push(format!("{ops}/log/{month}.md"), Change::Append { heading, line });
        if !private {
            // Has git keep both sides' lines when two clones add to one log.
            let rule = Change::Append { heading: String::new(), line: "*.md merge=union".into() };
            plan.push(format!("{ops}/log/.gitattributes"), rule);
        }
        Some(plan)
    }

    pub fn time(&self) -> String {
        self.ended.strftime("%Y-%m-%d %H:%M UTC").to_string()
    }

    fn summary(&self) -> Vec<String> {
        let last = self.commits.last().map(|commit| code_span(&commit.subject));
        let last = last.map(|subject| format!(", last {subject}")).unwrap_or_default();
        let dirty = self.dirty_files.map(|files| count(files, "dirty file"));
        let parts = [
            self.branch.as_deref().map(code_span),
            Some(code_span(&self.machine)),
            Some(count(self.commits.len(), "commit") + &last),
            dirty,
        ];
        parts.into_iter().flatten().collect()
    }

    /// Commit subjects stand in a code block, where nothing in them is a link or a tag.
    fn note(&self, project: Option<&str>, name: &str, clone_key: Option<&str>) -> String {
        let fields = [
            ("type", Some("session".to_owned())),
            ("format", Some(FORMAT.to_string())),
            ("project", project.map(quote)),
            ("host", Some(self.host.clone())),
            ("session", Some(quote(&self.session))),
            ("machine", Some(quote(&self.machine))),
            ("clone", clone_key.map(quote)),
            ("branch", self.branch.as_deref().map(quote)),
            ("date", Some(format!("{:.3}", self.ended))),
            ("dirty_files", self.dirty_files.map(|files| files.to_string())),
        ];
        let line = |commit: &Commit| format!("{} {}\n", commit.hash, commit.subject);
        let commits: String = self.commits.iter().map(line).collect();
        let body = if commits.is_empty() {
            "No commits.\n".to_owned()
        } else {
            format!("## Commits\n\n{FENCE}\n{commits}{FENCE}\n")
        };
        format!("{}\n# {name}, {}\n\n{body}", frontmatter::block(fields), self.time())
    }

    /// The record at `path`, and the id of its project.
    pub fn read(vault: &Vault, path: &str) -> Option<(Self, Option<String>)> {
        let text = &read_note(&vault.locate(path).ok()?).ok()?;
        let fields = Frontmatter::parse(text);
        let listed = slice(text, fields.body_start..text.len())
            .lines()
            .skip_while(|line| *line != FENCE)
            .skip(1)
            .take_while(|line| *line != FENCE);
        let record = Self {
            host: fields.text("host").unwrap_or_default(),
            session: fields.text("session").unwrap_or_default(),
            machine: fields.text("machine").unwrap_or_default(),
            branch: fields.text("branch"),
            ended: fields.text("date")?.parse().ok()?,
            commits: listed
                .filter_map(|line| line.split_once(' '))
                .map(|(hash, subject)| Commit { hash: hash.into(), subject: subject.into() })
                .collect(),
            dirty_files: fields.text("dirty_files").and_then(|files| files.parse().ok()),
        };
        Some((record, fields.text("project")))
    }
}

fn files_in(vault: &Vault, folder: &str) -> Vec<String> {
    let files = vault.locate(folder).map(|folder| disk::list(&folder)).unwrap_or_default();
    let names = files.iter().filter_map(|file| file.file_name()?.to_str());
    names.map(|name| format!("{folder}/{name}")).collect()
}

/// The paths of all records, oldest first.
pub fn record_files(vault: &Vault) -> Vec<String> {
    let roots = [false, true]
        .map(|private| format!("{}/sessions", project::folder(vault, Role::Ops, private)));
    let folders = roots.iter().flat_map(|root| files_in(vault, root));
    oldest_first(folders.flat_map(|folder| files_in(vault, &folder)).collect())
}

/// The project's records, newest first, read as they are needed.
pub fn recent(vault: &Vault, project: &Project<'_>) -> impl Iterator<Item = Record> {
    // A brief reads only the first few of what may be thousands, so they are not all sorted.
    let mut files = BinaryHeap::from(names_of(vault, project));
    std::iter::from_fn(move || files.pop())
        .filter_map(|(name, folder)| Some(Record::read(vault, &format!("{folder}/{name}"))?.0))
}

/// Each record's name, which sorts by time, and its folder.
fn names_of(vault: &Vault, project: &Project<'_>) -> Vec<(String, Arc<str>)> {
    let of_page = |page: &&Page| {
        [false, true].map(|private| {
            let ops = project::folder(vault, Role::Ops, private);
            Arc::from(format!("{ops}/{}", project::records_of(Some(&page.id))))
        })
    };
    let folders: BTreeSet<Arc<str>> = project.pages.iter().flat_map(of_page).collect();
    let mut names = Vec::new();
    for folder in folders {
        let entries = vault.locate(&folder).ok().and_then(|at| std::fs::read_dir(at).ok());
        let entries = entries.into_iter().flatten().flatten();
        let found = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let records = found.filter(|name| path::is_markdown(name) && !name.starts_with('.'));
        names.extend(records.map(|name| (name, folder.clone())));
    }
    names
}

fn oldest_first(mut files: Vec<String>) -> Vec<String> {
    files.retain(|file| path::is_markdown(file));
    files.sort_by(|a, b| path::file_name(a).cmp(path::file_name(b)));
    files.dedup();
    files
}

/// How many session records a project has.
#[derive(Default, Clone, Copy)]
pub struct Tally {
    /// Those that the page has not taken in.
    pub new: usize,
    pub all: usize,
}

/// Needs only a folder's listing, so the brief can afford it.
pub fn tally_of_records(vault: &Vault, project: &Project<'_>) -> Tally {
    let taken = project.main().note.frontmatter.text(RECORDS_TAKEN);
    let taken = taken.and_then(|number| number.parse().ok()).unwrap_or(0);
    let all = names_of(vault, project).len();
    Tally { new: all.saturating_sub(taken), all }
}
