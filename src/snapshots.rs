//! The files that are generated from the commands' definitions. `RUTTER_BLESS=1 cargo test --bin rutter`
//! writes them again.

use std::collections::BTreeSet;
use std::path::Path;

use clap::Arg;
use rutter_ops::OPERATIONS;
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

fn spelling(argument: &Arg) -> String {
    let value = argument
        .get_value_names()
        .map_or(argument.get_id().as_str().to_uppercase(), |names| names[0].to_string());
    let flag = argument
        .get_short()
        .map(|short| format!("-{short}"))
        .into_iter()
        .chain(argument.get_long().map(|long| format!("--{long}")));
    match (flag.collect::<Vec<_>>().join(", "), argument.get_action().takes_values()) {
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

/// A line for each field, with its type, and for each value that it can have.
fn fields(schema: &Value, root: &Value, at: &str, lines: &mut BTreeSet<String>) {
    if let Some(defined) =
        schema["$ref"].as_str().and_then(|pointer| root.pointer(pointer.strip_prefix('#')?))
    {
        return fields(defined, root, at, lines);
    }
    let many = |value: &Value| {
        value
            .as_array()
            .cloned()
            .unwrap_or_else(|| Vec::from_iter((!value.is_null()).then(|| value.clone())))
    };
    let kinds =
        many(&schema["type"]).into_iter().filter_map(|kind| kind.as_str().map(String::from));
    lines.extend(
        kinds
            .filter(|kind| !["null", "object", "array"].contains(&kind.as_str()))
            .map(|kind| format!("{at}: {kind}")),
    );
    lines.extend(
        ["enum", "const"]
            .iter()
            .flat_map(|key| many(&schema[key]))
            .map(|value| format!("{at} = {value}")),
    );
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

/// Programs are written against these, so a line may be added to the file and never taken out.
#[test]
fn nothing_that_was_released_is_taken_away() {
    let mut lines = BTreeSet::new();
    for (name, command) in all_commands(cli::command()) {
        lines.insert(format!("command {name}"));
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            let flags = argument
                .get_short()
                .map(|short| format!("-{short}"))
                .into_iter()
                .chain(argument.get_long().map(|long| format!("--{long}")));
            lines.extend(
                flags
                    .chain(argument.is_positional().then(|| format!("<{}>", argument.get_id())))
                    .map(|flag| format!("command {name} {flag}")),
            );
            lines.extend(
                choices(argument)
                    .iter()
                    .map(|value| format!("command {name} {}={value}", argument.get_id())),
            );
        }
    }
    for operation in OPERATIONS {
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
    let released = stored("tests/contract.txt");
    let lost: Vec<&str> = released.lines().filter(|line| !lines.contains(*line)).collect();
    assert!(lost.is_empty(), "these were released, and must keep working: {lost:#?}");
    assert_stored(
        "tests/contract.txt",
        &lines.iter().map(|line| format!("{line}\n")).collect::<String>(),
    );
}
