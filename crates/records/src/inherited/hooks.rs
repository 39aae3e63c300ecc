//! The hooks that a vault had before rutter's, as Claude Code's settings name them.

use std::path::{Path, PathBuf};

use rutter_context::Context;
use rutter_core::text::{one_line, truncate};
use rutter_hosts::Host;
use rutter_vault::{disk, foreign};
use serde_json::Value;

const PLUGIN: &str = "arscontexta";

struct OldHook {
    settings: PathBuf,
    what: String,
    /// It tells a new session the layout, the goals, the identity and the methodology.
    orients: bool,
}

fn all(cx: &Context<'_>, root: &Path) -> Vec<OldHook> {
    if !foreign::is_ars_contexta(root) {
        return Vec::new();
    }
    let own = Host::Claude.project_folder(root);

    let of_user = cx.environment.folders().map(|folders| Host::Claude.user_folder(&folders));
    let of_project = ["settings.json", "settings.local.json"].map(|name| own.join(name));
    let files = of_user.iter().map(|folder| folder.join("settings.json")).chain(of_project);
    let (mut hooks, mut plugin) = (Vec::new(), None);
    for file in files {
        let text = disk::read_text(&file).ok().flatten();
        let settings: Value =
            text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        // A later file overrules an earlier one.
        let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        for (_, is_on) in plugins.filter(|(name, _)| name.starts_with(PLUGIN)) {
            plugin = (*is_on == true).then(|| OldHook {
                settings: file.clone(),
                what: format!("the plugin {PLUGIN}"),
                orients: true,
            });
        }
        for (event, groups) in
            settings["hooks"].as_object().into_iter().flatten().filter(|_| file.starts_with(&own))
        {
            let groups = groups.as_array().into_iter().flatten();
            let listed = groups.flat_map(|group| group["hooks"].as_array()).flatten();
            let commands = listed
                .filter_map(|hook| hook["command"].as_str())
                .filter(|command| command.contains(".claude/hooks/"));
            hooks.extend(commands.map(|command| OldHook {
                settings: file.clone(),
                what: format!("the {event} hook `{}`", truncate(&one_line(command), 80)),
                orients: event == "SessionStart",
            }));
        }
    }
    hooks.extend(plugin);
    hooks
}

/// Whether a Claude Code session in the current folder is told about the vault at `root` by one of them.
pub fn orients_here(cx: &Context<'_>, root: &Path) -> bool {
    dunce::canonicalize(&cx.environment.folder).is_ok_and(|here| here == root)
        && all(cx, root).iter().any(|hook| hook.orients)
}

pub fn remarks(cx: &Context<'_>, root: &Path) -> Vec<String> {
    let remark = |OldHook { settings, what, orients }| {
        let effect = if orients {
            "; until you remove it, rutter's brief there leaves out what that prints"
        } else {
            "; rutter never runs it, and does not need it"
        };
        format!("{} still has {what}{effect}", settings.display())
    };
    let git_hooks = disk::list(&root.join(".git/hooks")).into_iter().filter(|file| {
        foreign::is_agentplane(root)
            && disk::read_text(file).ok().flatten().is_some_and(|text| text.contains("agentplane"))
    });
    let git_hooks = git_hooks.map(|file| {
        format!("{} is Agentplane's git hook, and may refuse your commits", file.display())
    });
    all(cx, root).into_iter().map(remark).chain(git_hooks).collect()
}
