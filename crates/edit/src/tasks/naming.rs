//! Which task a path, an id or some words mean. The name of a task that is finished or gone never
//! leads to another.

use rutter_context::{Cause, Context, Error};
use rutter_core::path;
use rutter_core::text::{fold, slug};
use rutter_records::{RecordFile, Task, inherited, stored, tasks};
use rutter_vault::Vault;
use rutter_vault::settings::Role;

/// Every task that the caller may see, open or not.
pub(super) struct AllTasks<'a> {
    vault: &'a Vault,
    pub tasks: Vec<(Task, RecordFile)>,
}

impl<'a> AllTasks<'a> {
    pub fn of(cx: &Context<'_>, vault: &'a Vault) -> Result<Self, Error> {
        Ok(Self { vault, tasks: tasks::all(cx, vault)? })
    }

    /// The open task with this path, else this id, else this title, else these words in its title.
    pub fn find(&self, given: &str) -> Result<&RecordFile, Error> {
        let (given, words) = (given.trim(), slug(given));
        let name = given.strip_prefix("./").unwrap_or(given);
        let is_name = |file: &str| {
            [file, file.trim_end_matches(".md"), path::file_name(file), path::stem(file)]
                .contains(&name)
        };
        let those = |fits: &dyn Fn(&Task) -> bool| -> Vec<&(Task, RecordFile)> {
            self.tasks.iter().filter(|(task, _)| fits(task)).collect()
        };
        let has_title = |task: &Task| !words.is_empty() && slug(&task.title) == words;
        let has_words = |task: &Task| {
            let holds = |text: &str| format!("-{}-", slug(text)).contains(&format!("-{words}-"));
            // What is written like an id or a path must stand in the title just so.
            match given.contains(['-', '/', '#', '.']) {
                true => format!(" {} ", fold(&task.title)).contains(&format!(" {} ", fold(given))),
                false => !words.is_empty() && (holds(&task.title) || holds(path::stem(&task.id))),
            }
        };
        let is_gone = || {
            let is_task = |file: &str| self.vault.is_in(Role::Tasks, file);
            let is_it = |file: &str| is_task(file) && (is_name(file) || path::stem(file) == words);
            inherited::has_closed(self.vault, given) || !stored::gone(self.vault, is_it).is_empty()
        };
        let named = those(&|task| {
            task.id == name
                || !task.place.contains('#') && is_name(&task.place)
                || task.place == name
        });
        let (open, closed): (Vec<_>, Vec<_>) =
            those(&has_title).into_iter().partition(|(task, _)| task.is_open);
        let found = match () {
            () if !named.is_empty() => named,
            // An id that is gone may be the title of another task, written as an id is.
            () if (open.is_empty() || given == words) && is_gone() => Vec::new(),
            () if !open.is_empty() => open,
            () if !closed.is_empty() => closed[..1].to_vec(),
            () => those(&|task| task.is_open && has_words(task)),
        };
        let hint = "`rutter task list --all` lists the open ones";
        match found[..] {
            [(task, record)] if task.is_open => Ok(record),
            [(task, _)] => {
                Err(Cause::NotFound.error(format!("{} is closed already", task.place)).hint(hint))
            }
            [] => Err(Cause::NotFound.error(format!("there is no open task `{given}`")).hint(hint)),
            _ => {
                let ids: Vec<&str> = found.iter().map(|(task, _)| task.id.as_str()).collect();
                Err(Error::usage(format!("`{given}` could be {}", ids.join(" or "))))
            }
        }
    }
}
