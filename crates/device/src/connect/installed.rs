//! How far a host is connected, going by its settings.

use std::path::Path;

use rutter_context::{Context, Error};
use rutter_hosts::{Found, Host};

use super::{PROGRAM, change, files, on_path};

/// Which of rutter's parts a host's settings have.
#[derive(Debug, PartialEq, Eq)]
pub struct Installed {
    /// It has been run by this user, or its program is on `PATH`.
    pub present: bool,
    /// All of rutter's hooks are in the user's or this project's settings, or the plugin is enabled.
    pub hooks: bool,
    pub some_hooks: bool,
    pub mcp: bool,
    /// A program that a hook names, and that is gone.
    pub program_missing: Option<String>,
}

/// Fails if one of the host's settings files cannot be read.
pub fn installed(cx: &Context<'_>, host: Host) -> Result<Installed, Error> {
    let environment = cx.environment;
    let mut found = Vec::new();
    for file in files(cx, host, false)?.into_iter().chain(files(cx, host, true).unwrap_or_default())
    {
        found.push(change::read(&file)?.1);
    }
    let plugin = has_plugin(&found);
    let programs = found.iter().flat_map(|found| &found.hook_programs).map(String::as_str);
    let exists = |program: &str| {
        if Path::new(program).components().count() > 1 {
            // What a shell would expand cannot be judged here.
            program.contains('$') || environment.absolute(program).is_file()
        } else {
            on_path(environment, program).next().is_some()
        }
    };
    let missing = programs.chain(plugin.then_some(PROGRAM)).find(|program| !exists(program));
    let has_server = found.iter().any(|found| found.server);
    Ok(Installed {
        present: host.is_present(&environment.folders()?)
            || on_path(environment, host.name()).next().is_some(),
        hooks: plugin
            || found.iter().any(|found| found.all_hooks)
            || has_server && !host.has_hooks(),
        some_hooks: found.iter().any(|found| !found.hook_programs.is_empty()),
        mcp: plugin || has_server,
        program_missing: missing.map(String::from),
    })
}

/// What gives `host` rutter's hooks apart from the user's settings, or with `project` the project's.
pub(super) fn elsewhere(cx: &Context<'_>, host: Host, project: bool) -> Option<String> {
    let mut found = Vec::new();
    for scope in [false, true] {
        for file in files(cx, host, scope).unwrap_or_default() {
            let Ok((_, in_file)) = change::read(&file) else { continue };
            if scope != project && !in_file.hook_programs.is_empty() {
                return Some(format!("{} has them too", file.path.display()));
            }
            found.push(in_file);
        }
    }
    has_plugin(&found).then(|| "the rutter plugin is enabled".into())
}

/// A project's settings, which come last, overrule the user's.
fn has_plugin(found: &[Found]) -> bool {
    found.iter().rev().find_map(|found| found.plugin) == Some(true)
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "tests set up their own files")]
mod tests {
    use rutter_context::{Cx, Environment, Operation, Read, Screen};
    use serde_json::json;

    use super::*;

    #[test]
    fn hooks_are_found_and_so_is_the_loss_of_their_program() {
        for host in Host::ALL.into_iter().filter(|host| host.has_hooks()) {
            let home = tempfile::tempdir().unwrap();
            let program = home.path().join("rutter");
            let environment = Environment {
                variables: [("HOME".into(), home.path().into())].into(),
                folder: home.path().into(),
                executable: Some(program.clone()),
                ..Environment::of_process()
            };
            let state = || installed(&Cx::<Read>::new(&environment).unwrap(), host).unwrap();
            let all = |is, program_missing| Installed {
                present: is,
                hooks: is,
                some_hooks: is,
                mcp: is,
                program_missing,
            };
            assert_eq!(state(), all(false, None));

            let connect = Operation::of::<crate::connect::Connect>().run_json;
            connect(&environment, json!({"host": host}), &Screen::Pipe).unwrap();
            assert_eq!(state(), all(true, Some(program.display().to_string())));
            std::fs::write(&program, "").unwrap();
            assert_eq!(state(), all(true, None));
        }
    }
}
