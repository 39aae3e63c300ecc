//! The user's folders, below which hosts keep their files.

use std::path::PathBuf;

/// The editors that run VS Code's extensions, by the names of their folders.
const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

type Lookup<'a> = dyn Fn(&str) -> Option<PathBuf> + 'a;

/// A home folder, and the environment variables that move things out of it.
pub struct Folders<'a> {
    pub home: PathBuf,
    pub variable: Box<Lookup<'a>>,
}

impl Folders<'_> {
    /// What the variable `name` says, or else `usual` below the home.
    pub(crate) fn moved(&self, name: &str, usual: &str) -> PathBuf {
        (self.variable)(name).unwrap_or_else(|| self.home.join(usual))
    }

    /// Where an editor of VS Code's family keeps its extensions' data.
    pub(crate) fn editor_storage(&self, editor: &str) -> PathBuf {
        let base = if cfg!(windows) {
            self.moved("APPDATA", "AppData/Roaming")
        } else if cfg!(target_os = "macos") {
            self.home.join("Library/Application Support")
        } else {
            self.moved("XDG_CONFIG_HOME", ".config")
        };
        base.join(editor).join("User").join("globalStorage")
    }

    /// The extension's folder in each editor that has run it, over SSH too.
    pub(crate) fn of_extension(&self, id: &str) -> Vec<PathBuf> {
        let local = EDITORS.map(|editor| self.editor_storage(editor));
        let remote = [".vscode-server", ".cursor-server"]
            .map(|server| self.home.join(server).join("data/User/globalStorage"));
        let all = local.into_iter().chain(remote).map(|storage| storage.join(id));
        all.filter(|folder| folder.is_dir()).collect()
    }
}
