//! Inherited work, as tasks. A model wrote these files, so the reading is tolerant, and closing an
//! item changes only its own mark.

use std::collections::HashSet;

use rutter_context::{Cause, Error, View};
use rutter_core::frontmatter::read_yaml;
use rutter_core::text::{fold, one_line, slug};
use rutter_core::{date, hash, path};
use rutter_vault::foreign::QUEUES;
use rutter_vault::{Vault, disk};
use serde_json::Value;

const TASKS: &str = "ops/tasks.md";
const REMINDERS: &str = "ops/reminders.md";
const OPEN: [&str; 4] = ["pending", "in_progress", "in-progress", "open"];

/// An open task, reminder or queue entry in one of an Ars Contexta vault's own lists.
pub struct Item {
    pub id: String,
    pub file: &'static str,
    pub line: u32,
    pub title: String,
    pub due: Option<jiff::civil::Date>,
    /// For an item of the queue: the command that takes it up.
    pub command: Option<String>,
}

/// Whether inherited work lies in `file`.
pub fn is_list(file: &str) -> bool {
    [TASKS, REMINDERS].contains(&file)
        || QUEUES.contains(&file)
        || path::parent(file) == "ops/queue" && path::is_markdown(file)
}

fn read(vault: &Vault, file: &str) -> Option<String> {
    let location = vault.root().join(file);
    location.is_file().then(|| disk::read_text(&vault.locate(file).ok()?).ok()?)?
}

/// The open ones: the user's own list, then the queue.
pub(crate) fn items(vault: &Vault) -> Vec<Item> {
    let of = |file: &'static str| {
        let text = read(vault, file).unwrap_or_default();
        if QUEUES.contains(&file) { queued(vault, file, &text) } else { listed(file, &text) }
    };
    let items = [TASKS, REMINDERS].into_iter().chain(QUEUES).flat_map(of);
    // A vault that changed the form of its queue may have both files.
    let mut known = HashSet::new();
    items.filter(|item| known.insert(item.id.clone())).collect()
}

/// Whether `name` is the title of a ticked line, or the id of an entry of the queue. For a name
/// that no open item has.
pub fn has_closed(vault: &Vault, name: &str) -> bool {
    let is_ticked = |line: &str| {
        let words = after_bullet(line).and_then(|start| line.get(start..)).map(fold);
        words.as_deref().and_then(|words| words.strip_prefix("[x]")).is_some_and(|words| {
            let dated = words.split_once(':').filter(|(day, _)| date::find(day).is_some());
            slug(dated.map_or(words, |(_, title)| title)) == slug(name)
        })
    };
    let is_queued = |task: Value| task["id"].to_string().trim_matches('"') == name;
    let texts = |files: &[&str]| files.iter().filter_map(|it| read(vault, it)).collect::<Vec<_>>();
    texts(&[TASKS, REMINDERS]).iter().flat_map(|text| text.lines()).any(is_ticked)
        || texts(&QUEUES).iter().flat_map(|text| tasks_of(text)).flatten().any(is_queued)
}

/// Where a list item's words start, if `line` is one at the top level.
fn after_bullet(line: &str) -> Option<usize> {
    let rest = line
        .strip_prefix(['-', '*', '+'])
        .or_else(|| line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('.'))?;
    rest.starts_with(' ').then(|| line.len() - rest.trim_start().len())
}

fn listed(file: &'static str, text: &str) -> Vec<Item> {
    let (note, mut section) = (rutter_core::note::Note::parse(file, text), String::new());
    let (visible, mut items) = (note.visible(text), Vec::new());
    for (line, number) in visible.lines().zip(1..) {
        if line.starts_with('#') {
            section = fold(line);
        }
        let Some(words) = after_bullet(line).and_then(|start| line.get(start..)) else { continue };
        let is_past = ["completed", "done", "discover"].iter().any(|word| section.contains(word));
        let is_bare = section.contains("current")
            && !words.starts_with(['(', '_'])
            && !fold(words).starts_with("[x]");
        let open = words.strip_prefix("[ ]").or(is_bare.then_some(words));
        let Some(words) = open.filter(|_| !is_past).map(one_line) else { continue };
        let dated = words
            .split_once(':')
            .and_then(|(day, rest)| Some((date::parse(day.trim_matches('*'))?, rest.trim())));
        let title = dated.map_or(words.as_str(), |(_, rest)| rest).to_owned();
        let kind = path::stem(file).trim_end_matches('s');
        let id = format!("{kind}-{}", hash::short(words.as_bytes(), 4));
        if !title.is_empty() {
            let due = dated.map(|(day, _)| day);
            items.push(Item { id, file, line: number, title, due, command: None });
        }
    }
    items
}

/// Its tasks may be the whole file, or lie under `tasks`.
fn tasks_of(text: &str) -> Result<Vec<Value>, String> {
    let indented = || {
        format!("tasks:\n{}", text.lines().map(|line| format!("  {line}\n")).collect::<String>())
    };
    let whole = serde_json::from_str(text).or_else(|_| {
        read_yaml(text)
            .or_else(|fault| {
                read_yaml(&indented()).ok().filter(|all| all["tasks"].is_array()).ok_or(fault)
            })
            .map(Value::Object)
    })?;
    Ok(whole.get("tasks").unwrap_or(&whole).as_array().cloned().unwrap_or_default())
}

/// A queue that cannot be read, and why.
pub fn queue_fault(vault: &Vault) -> Option<(&'static str, String)> {
    QUEUES
        .into_iter()
        .find_map(|file| Some((file, one_line(&tasks_of(&read(vault, file)?).err()?))))
}

fn queued(vault: &Vault, file: &'static str, text: &str) -> Vec<Item> {
    let item = |task: &Value| {
        let field = |name: &str| {
            let number = || task[name].as_u64().map(|number| number.to_string());
            task[name].as_str().map(one_line).or_else(number).filter(|value| !value.is_empty())
        };
        let id = field("id").filter(|_| {
            field("status").is_none_or(|status| OPEN.contains(&fold(&status).as_str()))
        })?;
        let step = ["current_phase", "action", "type"].into_iter().find_map(field);
        let step = step.unwrap_or("work on".into());
        let existing = |file: Option<String>| {
            file.filter(|file| vault.locate(file).is_ok_and(|at| at.is_file()))
        };
        let own_file = field("file")
            .map(|name| if name.contains('/') { name } else { format!("ops/queue/{name}") });
        let with = |command: &str, file: String| {
            Some(format!("{command} {}", shlex::try_quote(&file).ok()?))
        };
        let has_id = |line: &str| {
            line.contains("id") && line.trim_end_matches([',', '"', '\'', ' ']).ends_with(&id)
        };
        let line = text.lines().position(has_id).unwrap_or_default() as u32 + 1;
        let command = existing(field("source"))
            .filter(|_| step == "extract")
            .and_then(|source| with("learn notes", source));
        let command = command
            .or_else(|| with("show", existing(own_file)?))
            .unwrap_or(format!("show {file}#line={line} -C 10"));
        let subject = field("target").or(field("source")).unwrap_or(id.clone());
        let title = format!("Queued to {step}: {subject}");
        Some(Item { id, file, line, title, due: None, command: Some(command) })
    };
    tasks_of(text).unwrap_or_default().iter().filter_map(item).collect()
}

/// Ticks the item's box, or sets its status in the queue to done.
pub fn close(view: &mut View, item: &Item) -> Result<(), Error> {
    let text = view.text(item.file).unwrap_or_default();
    let start: usize = text.split_inclusive('\n').take(item.line as usize - 1).map(str::len).sum();
    let replaced = |at: usize, old: &str, new: &str| {
        Some(format!("{}{new}{}", text.get(..at)?, text.get(at + old.len()..)?))
    };
    let closed = if item.command.is_none() {
        let at = start + text.get(start..).and_then(after_bullet).unwrap_or_default();
        let has_box = text.get(at..at + 3) == Some("[ ]");
        if has_box { replaced(at, "[ ]", "[x]") } else { replaced(at, "", "[x] ") }
    } else {
        // Whatever the layout, its status is the mark whose change closes it.
        let mut marks: Vec<(usize, &str)> =
            OPEN.iter().flat_map(|word| text.match_indices(word)).collect();
        marks.sort_by_key(|(at, _)| at.abs_diff(start));
        let closes = |edited: &String| {
            tasks_of(edited).is_ok()
                && queued(&view.vault, item.file, edited).iter().all(|open| open.id != item.id)
        };
        let is_status = |(at, _): &(usize, &str)| {
            text.get(..*at).is_some_and(|before| {
                before.trim_end_matches([' ', ':', '"', '\'']).ends_with("status")
            })
        };
        let statuses = marks.into_iter().filter(is_status);
        statuses.filter_map(|(at, word)| replaced(at, word, "done")).find(closes)
    };
    let unmarked = || {
        Cause::Conflict
            .error(format!("{} has no status in {} that could be changed", item.id, item.file))
            .hint("edit the file")
    };
    view.put(item.file, closed.ok_or_else(unmarked)?)
}
