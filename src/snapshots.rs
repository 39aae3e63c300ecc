//! The files that are generated from the commands' definitions. `RUTTER_BLESS=1 cargo test --bin rutter`
//! writes them again.
#![expect(clippy::disallowed_methods, reason = "a test that writes its snapshots")]

use std::collections::BTreeSet;
use std::path::Path;

use clap::Arg;
use serde_json::Value;

use crate::cli;
use crate::manual::all_commands;

fn stored(file: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file))
        .unwrap_or_default()
        .replace("\r\n", "\n")
}

fn assert_stored(file: &str, text: &str) {
    if std::env::var_os("RUTTER_BLESS").is_some() {
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(file), text).unwrap();
    }
    assert!(
        stored(file) == text,
        "{file} is out of date; run `RUTTER_BLESS=1 cargo test --bin rutter`"
    );
}

fn flags(argument: &Arg) -> Vec<String> {
    let short = argument.get_short().map(|short| format!("-{short}"));
    short.into_iter().chain(argument.get_long().map(|long| format!("--{long}"))).collect()
}

fn spelling(argument: &Arg) -> String {
    let value = argument
        .get_value_names()
        .map_or(argument.get_id().as_str().to_uppercase(), |names| names[0].to_string());
    match (flags(argument).join(", "), argument.get_action().takes_values()) {
        (flag, _) if flag.is_empty() => value,
        (flag, true) => format!("{flag} {value}"),
        (flag, false) => flag,
    }
}

fn choices(argument: &Arg) -> Vec<String> {
    let values =
        argument.get_possible_values().into_iter().filter(|_| argument.get_action().takes_values());
    values.map(|value| value.get_name().to_owned()).collect()
}

#[test]
fn the_command_reference_is_current() {
    let escaped =
        |text: String| text.replace('|', "\\|").replace('<', "\\<").replace("[[", "\\[\\[");
    let mut page = String::from(
        "# Commands\n\nThis page is generated from `--help`. Every command also takes `--vault DIR` and `--json`.\n",
    );
    for (name, command) in all_commands(cli::command()) {
        let about = command
            .get_long_about()
            .or(command.get_about())
            .unwrap()
            .to_string()
            .replacen("\n\n", ".\n\n", 1);
        page += &format!(
            "\n## {name}\n\n{}{}\n",
            escaped(about.clone()),
            if about.contains("\n\n") { "" } else { "." }
        );
        let row = |argument: &Arg| {
            let choices = Some(choices(argument))
                .filter(|all| !all.is_empty())
                .map(|all| format!(" ({})", all.join(", ")));
            format!(
                "| `{}` | {}{} |\n",
                spelling(argument).replace('|', "\\|"),
                escaped(argument.get_help().unwrap().to_string()),
                choices.unwrap_or_default()
            )
        };
        let rows: String =
            command.get_arguments().filter(|argument| !argument.is_hide_set()).map(row).collect();
        page +=
            &if rows.is_empty() { rows } else { format!("\n| Argument | |\n|---|---|\n{rows}") };
    }
    assert_stored("docs/commands.md", &page);
}

/// A schema's keyword holds one value, a list of them, or nothing.
fn many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}

/// A line for each field, with its type, and for each value that it can have.
fn fields(schema: &Value, root: &Value, at: &str, lines: &mut BTreeSet<String>) {
    if let Some(defined) =
        schema["$ref"].as_str().and_then(|pointer| root.pointer(pointer.strip_prefix('#')?))
    {
        return fields(defined, root, at, lines);
    }
    for kind in many(&schema["type"]).iter().filter_map(Value::as_str) {
        if !["null", "object", "array"].contains(&kind) {
            lines.insert(format!("{at}: {kind}"));
        }
    }
    for value in many(&schema["enum"]).iter().chain(many(&schema["const"])) {
        lines.insert(format!("{at} = {value}"));
    }
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        fields(inner, root, &format!("{at}.{name}"), lines);
    }
    for (key, step) in [
        ("anyOf", ""),
        ("oneOf", ""),
        ("items", "[]"),
        ("prefixItems", "[]"),
        ("additionalProperties", ".*"),
    ] {
        many(&schema[key])
            .iter()
            .for_each(|inner| fields(inner, root, &format!("{at}{step}"), lines));
    }
}

/// What an upgrade step must name for `line` to leave the contract: the command, tool or route,
/// then its flag, value or field.
fn names_in(line: &str) -> Vec<&str> {
    let line = line.split_once(' ').map_or(line, |(_, rest)| rest).trim_start_matches("POST ");
    let start =
        [" -", " <", " .", " [", " :", " ="].iter().filter_map(|mark| line.find(mark)).min();
    let (owner, part) = match (start, line.rsplit_once(' ')) {
        (Some(start), _) => line.split_at(start),
        (None, Some((owner, choice))) if choice.contains('=') => (owner, choice),
        _ => (line, ""),
    };
    let mut names = part.split(": ").next().unwrap_or_default().rsplit(['.', '=']);
    let name =
        names.find_map(|name| name.split(|c| " <>[]*\"".contains(c)).find(|w| !w.is_empty()));
    [owner].into_iter().chain(name).collect()
}

/// Whether one unreleased upgrade step has all of `names` in backticks.
fn is_announced(changelog: &str, names: &[&str]) -> bool {
    let unreleased = changelog.split("\n## ").find(|part| part.starts_with("Unreleased"));
    let mut sections = unreleased.unwrap_or_default().split("\n### ");
    let steps = sections.find(|part| part.starts_with("To do when you upgrade"));
    steps.unwrap_or_default().split("\n- ").any(|step| {
        let code = step.split('`').skip(1).step_by(2).flat_map(|code| code.split([' ', '\n', '=']));
        let words =
            format!(" {} ", code.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
        names.iter().all(|name| words.contains(&format!(" {name} ")))
    })
}

#[test]
fn a_removal_is_announced_only_by_an_unreleased_step_that_names_it() {
    let changelog = "#\n## Unreleased\n### To do when you upgrade\n- `rutter note new --kind=a`\n\
                     - `show` lost `ref`\n### Changed\n- `sync`\n## 1\n### To do when you upgrade\n- `ui`";
    for (line, expected) in [
        ("command note new --kind", true),
        ("command note new kind=a", true),
        ("command note new --title", false),
        ("reply show .items[].ref: string", true),
        ("tool show .refs[]: string", false),
        ("command sync", false),
        ("command ui", false),
    ] {
        assert_eq!(is_announced(changelog, &names_in(line)), expected, "{line}");
    }
}

/// Programs are written against these, so a line leaves the file only with an upgrade step.
#[test]
fn nothing_that_was_released_is_taken_away_unannounced() {
    let mut lines = BTreeSet::new();
    for (name, command) in all_commands(cli::command()) {
        lines.insert(format!("command {name}"));
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            let (id, mut forms) = (argument.get_id(), flags(argument));
            forms.extend(argument.is_positional().then(|| format!("<{id}>")));
            forms.extend(choices(argument).iter().map(|value| format!("{id}={value}")));
            lines.extend(forms.iter().map(|form| format!("command {name} {form}")));
        }
    }
    for operation in rutter_ops::operations() {
        let schema = (operation.reply_schema)().to_value();
        fields(&schema, &schema, &format!("reply {} ", operation.name), &mut lines);
    }
    for tool in crate::mcp::described() {
        let schema = Value::from((*tool.input_schema).clone());
        fields(&schema, &schema, &format!("tool {} ", tool.name), &mut lines);
    }
    for (route, allowed) in crate::ui::ROUTES {
        let route = format!("route POST /api/{}", route.replace(' ', "/"));
        lines
            .extend(allowed.iter().map(|field| format!("{route} .{field}")).chain([route.clone()]));
    }
    let (released, changelog) = (stored("tests/contract.txt"), stored("CHANGELOG.md"));
    let is_kept = |names: &[&str]| lines.iter().any(|line| names_in(line)[0] == names[0]);
    for line in released.lines().filter(|line| !lines.contains(*line)) {
        // A step that names a removed command covers its flags and fields.
        let names = names_in(line);
        let names = if is_kept(&names) { &names[..] } else { &names[..1] };
        assert!(
            is_announced(&changelog, names),
            "`{line}` was released. Restore it, or name {names:?} in backticks in one step under \
             \"To do when you upgrade\" in CHANGELOG.md's Unreleased section, and bless again."
        );
    }
    assert_stored(
        "tests/contract.txt",
        &lines.iter().map(|line| format!("{line}\n")).collect::<String>(),
    );
}
