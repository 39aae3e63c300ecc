//! A session's record in the vault: a note of its own, and one line in the month's log.

use jiff::Timestamp;
use rutter_core::frontmatter::{Frontmatter, quote};
use rutter_core::path;
use rutter_core::plan::{Change, Plan};
use rutter_core::text::{code_span, count, slice, slug};
use rutter_index::read_note;
use rutter_vault::git::Commit;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LOG_ATTRIBUTES;
use crate::project::{self, Identity, Project, Projects};

const FORMAT: u32 = 1;
const NO_PROJECT: &str = "no-project";
const FENCE: &str = "```";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Record {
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
    pub fn plan(&self, id: &str, identity: Option<&Identity>, vault: &Vault) -> Plan {
        let mut plan = Plan::new(format!("hook:{}", self.host), "Record a session");
        let projects = Projects::load(vault);
        let known = identity.and_then(|identity| projects.of_identity(identity));
        let is_covered = |identity: &Identity| {
            let privacy = vault
                .settings()
                .map(|settings| &settings.privacy)
                .filter(|privacy| !privacy.private_remotes.is_empty());
            // Remotes that git did not name in time might be private ones.
            privacy.is_some_and(|privacy| {
                identity.remotes.as_ref().is_none_or(|remotes| privacy.covers(remotes))
            }) || projects.has_private_history(identity)
        };
        let private =
            identity.is_some_and(is_covered) || known.as_ref().is_some_and(Project::is_private);
        if private {
            // First, so that git never sees the files that follow.
            plan.push(
                format!("{}/.gitignore", vault.folder(Role::Private)),
                Change::Append { heading: String::new(), line: "*".into() },
            );
        }
        let project = identity.map(|identity| match &known {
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
        let note = format!(
            "{}/{}-{id}.md",
            folder_of(project_id),
            self.ended.strftime("%Y-%m-%d-%H%M%S%3f")
        );
        plan.create(format!("{ops}/{note}"), self.note(project_id, name));
        let month = self.ended.strftime("%Y-%m");
        let line = format!(
            "- {} · {name} · {} · [record](../{note})",
            self.time(),
            self.summary().join(" · ")
        );
        plan.push(
            format!("{ops}/log/{month}.md"),
            Change::Append { heading: format!("# Sessions, {month}\n\n"), line },
        );
        if !private {
            plan.push(
                format!("{ops}/{}", LOG_ATTRIBUTES.0),
                Change::Append { heading: String::new(), line: LOG_ATTRIBUTES.1.trim_end().into() },
            );
        }
        plan
    }

    pub fn time(&self) -> String {
        self.ended.strftime("%Y-%m-%d %H:%M UTC").to_string()
    }

    fn summary(&self) -> Vec<String> {
        let last = self
            .commits
            .last()
            .map(|commit| format!(", last {}", code_span(&commit.subject)))
            .unwrap_or_default();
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
    fn note(&self, project: Option<&str>, name: &str) -> String {
        let fields = [
            ("type", Some("session".to_owned())),
            ("format", Some(FORMAT.to_string())),
            ("project", project.map(quote)),
            ("host", Some(self.host.clone())),
            ("session", Some(quote(&self.session))),
            ("machine", Some(quote(&self.machine))),
            ("branch", self.branch.as_deref().map(quote)),
            ("date", Some(format!("{:.3}", self.ended))),
            ("dirty_files", self.dirty_files.map(|files| files.to_string())),
        ];
        let frontmatter: String = fields
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}: {}\n", value.as_ref()?)))
            .collect();
        let commits: String = self
            .commits
            .iter()
            .map(|commit| format!("{} {}\n", commit.hash, commit.subject))
            .collect();
        let body = if commits.is_empty() {
            "No commits.\n".to_owned()
        } else {
            format!("## Commits\n\n{FENCE}\n{commits}{FENCE}\n")
        };
        format!("---\n{frontmatter}---\n\n# {name}, {}\n\n{body}", self.time())
    }

    fn parse(text: &str) -> Option<Self> {
        let fields = Frontmatter::parse(text);
        let listed = slice(text, fields.body_start..text.len())
            .lines()
            .skip_while(|line| *line != FENCE)
            .skip(1)
            .take_while(|line| *line != FENCE);
        Some(Self {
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
        })
    }
}

fn folder_of(project: Option<&str>) -> String {
    format!(
        "sessions/{}",
        project.map(slug).filter(|name| !name.is_empty()).unwrap_or_else(|| NO_PROJECT.into())
    )
}

/// The project's records, newest first, read as they are needed.
pub(crate) fn recent(vault: &Vault, project: &Project<'_>) -> impl Iterator<Item = Record> {
    let mut files = Vec::new();
    for page in &project.pages {
        for private in [false, true] {
            let folder = format!(
                "{}/{}",
                project::folder(vault, Role::Ops, private),
                folder_of(Some(&page.id))
            );
            files.extend(vault.locate(&folder).iter().flat_map(|folder| disk::list(folder)));
        }
    }
    files.retain(|file| path::is_markdown(&file.to_string_lossy()));
    files.sort_by(|a, b| b.file_name().cmp(&a.file_name()));
    files.dedup();
    files
        .into_iter()
        .filter(|file| !file.is_symlink())
        .filter_map(|file| Record::parse(&read_note(&file).ok()?))
}
