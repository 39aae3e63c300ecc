//! What other crates ask about a host.

use std::path::{Path, PathBuf};

use crate::adapter::{Forks, Scope};
use crate::agents::Host;
use crate::folders::Folders;
use crate::headless::Headless;
use crate::moment::Moment;
use crate::settings::{self, SettingsFile};

impl Host {
    /// The user's own settings folder.
    pub fn user_folder(self, folders: &Folders<'_>) -> PathBuf {
        (self.adapter().user_folder)(folders)
    }

    pub fn project_folder(self, project: &Path) -> PathBuf {
        project.join(self.adapter().project_folder)
    }

    /// Whether it has been run by this user.
    pub fn is_present(self, folders: &Folders<'_>) -> bool {
        self.user_folder(folders).is_dir() || self.history(folders).iter().any(|it| it.exists())
    }

    /// The files that connect every session of this user.
    pub fn user_files(self, folders: &Folders<'_>) -> Vec<SettingsFile> {
        self.files(&Scope { folder: &self.user_folder(folders), user: Some(folders) })
    }

    /// The files that connect everyone's sessions in a project.
    pub fn project_files(self, root: &Path) -> Vec<SettingsFile> {
        self.files(&Scope { folder: &self.project_folder(root), user: None })
    }

    fn files(self, scope: &Scope<'_>) -> Vec<SettingsFile> {
        let all =
            (self.adapter().settings)(scope).into_iter().chain(settings::skills(scope.folder));
        all.map(|(path, format)| SettingsFile::new(path, scope.folder, self.name(), format))
            .collect()
    }

    /// What the user still has to do after `connect`, or should know.
    pub fn next_steps(self, project: bool) -> &'static [&'static str] {
        self.adapter().next_steps[usize::from(project)]
    }

    /// Whether it tells rutter of its sessions. If not, its MCP server watches for them.
    pub fn has_hooks(self) -> bool {
        !self.adapter().events.hooks.is_empty()
    }

    /// Whether a hook that `connect` installs can put text before the model at `moment`.
    pub fn injects_at(self, moment: Moment) -> bool {
        self.adapter().events.hooks.iter().any(|hook| hook.moment == moment && hook.injects)
    }

    /// Whether it reports a start after compacting a session.
    pub fn starts_again(self) -> bool {
        self.adapter().events.starts_again
    }

    /// The names of the files that the host loads into every session by itself.
    pub fn instruction_files(self) -> &'static [&'static str] {
        self.adapter().instruction_files
    }

    /// The environment variables by which its agent's shell is known.
    pub fn agent_variables(self) -> &'static [&'static str] {
        self.adapter().agent_variables
    }

    /// The files and folders in which it keeps its sessions, the main one first.
    pub fn history(self, folders: &Folders<'_>) -> Vec<PathBuf> {
        (self.adapter().history.places)(folders)
    }

    pub fn forks(self) -> Forks {
        self.adapter().history.forks
    }

    /// `None` if rutter cannot use it as a worker.
    pub fn headless(self) -> Option<&'static Headless> {
        self.adapter().headless.as_ref()
    }

    /// The folder that holds a folder for each project, with the host's own memory in `memory/`.
    pub fn memories_folder(self, folders: &Folders<'_>) -> Option<PathBuf> {
        Some(self.user_folder(folders).join(self.adapter().memories?))
    }
}
