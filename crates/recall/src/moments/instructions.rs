//! What a host puts before the model by itself, such as CLAUDE.md. None of it is recalled.

use std::path::Path;

use rutter_core::path;
use rutter_core::text::one_line;
use rutter_hosts::Host;
use rutter_vault::disk;

/// As far as Claude Code follows imports.
const MOST_FILES: usize = 20;

pub(super) struct Instructions {
    host: Host,
    /// From the repository's root.
    imported: Vec<String>,
    text: String,
}

impl Instructions {
    /// The host's own files at `root`, and those that they import with `@path`.
    pub fn of(host: Host, root: Option<&Path>) -> Self {
        let mut found = Self { host, imported: Vec::new(), text: String::new() };
        let mut unread: Vec<String> = host.instruction_files().iter().map(|&f| f.into()).collect();
        let has_own = root.is_some_and(|root| unread.iter().any(|file| root.join(file).exists()));
        // Claude Code falls back on it.
        unread.extend((host == Host::Claude && !has_own).then(|| "AGENTS.md".into()));
        while let Some(file) = unread.pop().filter(|_| found.imported.len() < MOST_FILES) {
            let read = |root| disk::read_text(&disk::locate(root, &file).ok()?).ok()?;
            let Some(text) = root.and_then(read).filter(|_| !found.imported.contains(&file)) else {
                continue;
            };
            let imports = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
            let imports = imports.map(|import| import.trim_end_matches(['.', ',', ')']));
            unread.extend(imports.filter_map(|import| path::join(path::parent(&file), import)));
            found.text += &one_line(&text);
            found.imported.push(file);
        }
        found
    }

    /// A host loads the files of its name in every folder that the agent enters.
    pub fn has_file(&self, file: &str) -> bool {
        self.host.instruction_files().contains(&path::file_name(file))
            || self.imported.iter().any(|imported| imported == file)
    }

    /// Whether they say this too, as a copy or a link under another name does.
    pub fn has_text(&self, text: &str) -> bool {
        self.text.contains(one_line(text).trim_matches('…'))
    }
}
