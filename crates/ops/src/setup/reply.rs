//! What `setup` reports.

use rutter_context::{CAUTION, Context, Error, Exit, FAINT, Reply, STRONG, Screen};
use rutter_core::text::{count, printable};
use rutter_hosts::Host;
use schemars::JsonSchema;
use serde::Serialize;

/// What `setup` has done, would do, or has taken back.
#[derive(Serialize, JsonSchema)]
pub(crate) struct SetUp {
    dry_run: bool,
    undone: bool,
    pub(super) vault: Option<String>,
    pub(super) vault_state: VaultState,
    /// How many files the vault gains.
    pub(super) created: usize,
    pub(super) hosts: Vec<HostSetUp>,
    /// The latest session of the current project, as `handover` tells it.
    pub(super) remembers: Option<String>,
    pub(super) notices: Vec<String>,
    #[serde(skip)]
    home: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum VaultState {
    Made,
    Adopted,
    Kept,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct HostSetUp {
    pub host: Host,
    /// Those that change.
    pub files: Vec<String>,
    /// How many it has, those of subagents included.
    pub transcripts: usize,
    /// Sessions that were begun or added to.
    pub imported: usize,
    /// Sessions of which the archive had everything.
    pub known: usize,
    pub skipped_records: usize,
    pub next_steps: Vec<String>,
    pub faults: Vec<String>,
}

impl SetUp {
    pub(super) fn at(cx: &Context<'_>, dry_run: bool, undone: bool) -> Result<Self, Error> {
        let home = format!("{}{}", cx.environment.home()?.display(), std::path::MAIN_SEPARATOR);
        let (vault, created, hosts, remembers, notices) = Default::default();
        Ok(Self {
            dry_run,
            undone,
            vault,
            vault_state: VaultState::Kept,
            created,
            hosts,
            remembers,
            notices,
            home,
        })
    }

    fn short(&self, path: &str) -> String {
        printable(&path.strip_prefix(&self.home).map_or(path.into(), |below| format!("~/{below}")))
            .into()
    }

    fn vault_line(&self) -> String {
        let (vault, files) =
            (self.short(self.vault.as_deref().unwrap_or_default()), count(self.created, "file"));
        match (&self.vault_state, self.dry_run) {
            (VaultState::Kept, _) => format!("The vault is {vault}.\n"),
            (VaultState::Made, true) => format!("Would make a vault in {vault}.\n"),
            (VaultState::Made, false) => format!("Made a vault in {vault}.\n"),
            (VaultState::Adopted, true) => {
                format!("Would adopt the notes in {vault}, adding {files} and changing none.\n")
            }
            (VaultState::Adopted, false) => {
                format!("Adopted the notes in {vault}, adding {files}.\n")
            }
        }
    }

    fn host_lines(&self, one: &HostSetUp, screen: &Screen) -> String {
        let connection = match (one.files.is_empty(), one.faults.is_empty()) {
            (_, false) => "not finished",
            _ if self.undone => "disconnected",
            (true, _) => "connected already",
            _ if self.dry_run => "would be connected",
            _ => "connected",
        };
        let history = [
            (self.dry_run && one.transcripts > 0)
                .then(|| format!("{} to import", count(one.transcripts, "transcript"))),
            (one.imported > 0).then(|| format!("imported {}", count(one.imported, "session"))),
            (one.known > 0).then(|| format!("{} known already", count(one.known, "session"))),
            (one.skipped_records > 0)
                .then(|| format!("{} not understood", count(one.skipped_records, "record"))),
        ];
        let history: String =
            history.into_iter().flatten().map(|part| format!("; {part}")).collect();
        let mut text =
            format!("{}: {connection}{history}.\n", screen.paint(STRONG, one.host.title()));
        if self.dry_run {
            let (skills, others): (Vec<_>, Vec<_>) =
                one.files.iter().partition(|file| file.ends_with("SKILL.md"));
            text.extend(
                others.iter().map(|file| screen.line(FAINT, &format!("  {}", self.short(file)))),
            );
            let folder =
                skills.first().and_then(|file| std::path::Path::new(file).ancestors().nth(2));
            let skills = folder.map(|it| {
                format!(
                    "  {} in {}",
                    count(skills.len(), "skill"),
                    self.short(&it.to_string_lossy())
                )
            });
            text.extend(skills.map(|line| screen.line(FAINT, &line)));
        }
        text.extend(one.next_steps.iter().map(|step| format!("  {}\n", printable(step))));
        text.extend(one.faults.iter().map(|fault| screen.line(CAUTION, &format!("  {fault}"))));
        text
    }
}

impl HostSetUp {
    pub fn of(host: Host) -> Self {
        let (files, next_steps, faults) = Default::default();
        Self {
            host,
            files,
            transcripts: 0,
            imported: 0,
            known: 0,
            skipped_records: 0,
            next_steps,
            faults,
        }
    }
}

impl Reply for SetUp {
    fn render(&self, screen: &Screen) -> String {
        let hosts: String = self.hosts.iter().map(|one| self.host_lines(one, screen)).collect();
        if self.undone {
            let kept = self.vault.as_ref().map(|vault| {
                format!("The vault in {} and the imported sessions stay.\n", self.short(vault))
            });
            let hosts =
                if hosts.is_empty() { "`setup` has connected no host.\n".into() } else { hosts };
            return hosts + &kept.unwrap_or_default();
        }
        let mut text = self.vault_line() + &hosts;
        if self.hosts.is_empty() {
            text += "No agent was found on this machine. Run this again once one is installed, or name it with --host.\n";
        }
        match &self.remembers {
            _ if self.dry_run => return text,
            Some(past) => {
                text += &format!(
                    "\n{}\n{}\n",
                    screen.paint(STRONG, "rutter remembers where you left off:"),
                    printable(past)
                )
            }
            None => {
                text += "\nThere is no past session here yet. The next one will be remembered.\n"
            }
        }
        text + "\nAsk about anything with `rutter search QUESTION`. `rutter setup --undo` disconnects the agents.\n"
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }

    fn exit(&self) -> Exit {
        if self.hosts.iter().all(|one| one.faults.is_empty()) {
            Exit::Done
        } else {
            Exit::Objection
        }
    }
}
