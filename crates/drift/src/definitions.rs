//! The names that one line of code defines. A patch gives lines and not files, so this goes by the
//! line's shape. A use is no definition: that keeps other projects' names out.

use crate::files::Syntax;
use crate::name::{
    Kind, Name, is_command_word, is_compound, is_constant, is_in_identifier, is_in_word, kebab,
    split_while,
};

const LONGEST_LINE: usize = 400;
const MODIFIERS: [&str; 24] = [
    "pub",
    "export",
    "default",
    "async",
    "public",
    "private",
    "protected",
    "internal",
    "static",
    "final",
    "abstract",
    "unsafe",
    "extern",
    "inline",
    "open",
    "override",
    "sealed",
    "data",
    "declare",
    "local",
    "readonly",
    "suspend",
    "virtual",
    "mut",
];
const DECLARING: [&str; 22] = [
    "def",
    "defp",
    "defmodule",
    "defmacro",
    "fn",
    "func",
    "function",
    "fun",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "module",
    "mod",
    "object",
    "record",
    "protocol",
    "message",
    "macro_rules",
    "define",
];
const BINDING: [&str; 4] = ["const", "let", "var", "val"];
const STATEMENTS: [&str; 20] = [
    "return", "if", "else", "elif", "for", "while", "switch", "match", "case", "new", "throw",
    "await", "yield", "with", "assert", "import", "from", "use", "go", "defer",
];
/// Calls that declare a flag by a name with dashes, and by one without. In lower case.
const DASHED: [&str; 8] =
    ["add_argument(", "option(", "addoption(", ".on(", "case ", "when ", "== ", "flag("];
const UNDASHED: [&str; 6] = ["flags().", "flag.", "flags.", ".long(", "long = ", ".option("];
const COMMANDS: [&str; 9] = [
    "add_parser(",
    "command(",
    "command::new(",
    "with_name(",
    "use:",
    "case ",
    "when ",
    "== ",
    "command(name",
];

/// A line, with the one above it and the last one that was not indented.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub above: &'a str,
    pub section: &'a str,
}

/// Whether a line opens a section, by the rule that git uses for a hunk's heading.
pub(crate) fn opens_section(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '$')
}

pub(crate) fn defined(syntax: Syntax, line: Line<'_>) -> Vec<Name> {
    let text = line.text.trim();
    let is_comment = ["//", "/*", "* ", "# ", "-- "].iter().any(|mark| text.starts_with(mark));
    if text.len() > LONGEST_LINE || text.is_empty() || is_comment {
        return Vec::new();
    }
    let named = |kind| move |name: &str| (kind, name.to_owned());
    match syntax {
        Syntax::Package => script(text).map(named(Kind::Script)).into_iter().collect(),
        Syntax::Targets => targets(line.text).into_iter().map(named(Kind::Target)).collect(),
        Syntax::Sample => {
            let test = symbol(line.text).filter(|name| name.to_lowercase().starts_with("test"));
            test.map(named(Kind::Symbol)).into_iter().collect()
        }
        Syntax::Source => {
            let mut names = Vec::from_iter(symbol(line.text).map(named(Kind::Symbol)));
            in_strings(line, &mut names);
            derived(line, &mut names);
            names
        }
        Syntax::Other | Syntax::Prose => Vec::new(),
    }
}

fn script(text: &str) -> Option<&str> {
    let (name, value) = text.strip_prefix('"')?.split_once('"')?;
    let value = value.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
    let is_version = value.starts_with(|c: char| c.is_ascii_digit() || "^~*<>".contains(c));
    (!is_version).then_some(name)
}

fn targets(text: &str) -> Vec<&str> {
    if let Some(alias) = text.strip_prefix("alias ") {
        return alias.split_whitespace().take(1).collect();
    }
    let rule = text.split_once(':').filter(|(_, rest)| !rest.starts_with(['=', ':']));
    let head = rule.map_or("", |(head, _)| head).trim_start_matches('@');
    if !head.starts_with(is_in_identifier) || head.contains(" =") || head.contains("?=") {
        return Vec::new();
    }
    head.split_whitespace().take_while(|word| word.chars().all(is_in_word)).collect()
}

pub(crate) fn symbol(line: &str) -> Option<&str> {
    let is_outermost = !line.starts_with(char::is_whitespace);
    let mut rest = line.trim().trim_start_matches('#');
    let mut is_modified = false;
    let mut word;
    loop {
        (word, rest) = split_while(rest.trim_start(), is_in_identifier);
        if word == "pub" && rest.starts_with('(') {
            rest = rest.split_once(')')?.1;
        }
        let is_const_fn = word == "const" && rest.starts_with(" fn ");
        if !(MODIFIERS.contains(&word) && rest.starts_with(' ') || is_const_fn) {
            break;
        }
        is_modified |= word != "local";
    }
    if word.is_empty() || STATEMENTS.contains(&word) {
        return None;
    }
    if DECLARING.contains(&word) && rest.starts_with([' ', '!', '*']) {
        let mut rest = rest.trim_start_matches([' ', '!', '*']);
        if word == "func" && rest.starts_with('(') {
            rest = rest.split_once(')')?.1.trim_start();
        }
        let (full, after) = split_while(rest, |c| is_in_identifier(c) || c == '.');
        let name = full.rsplit('.').next()?;
        // `type Name,` is an import, and `class of thing` is a sentence.
        let is_sentence =
            after.split_whitespace().take(3).filter(|w| w.chars().all(char::is_lowercase)).count()
                == 3;
        return (!name.is_empty() && !after.starts_with(',') && !is_sentence).then_some(name);
    }
    let is_borrowed = rest.contains("require(") || rest.contains("import(");
    if BINDING.contains(&word) && rest.starts_with(' ') {
        let name = split_while(rest.trim_start(), is_in_identifier).0;
        let is_shared = is_outermost || is_modified || is_constant(name);
        return (is_shared && !is_borrowed && !name.is_empty()).then_some(name);
    }
    let after = rest.trim_start();
    let is_assigned =
        after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
    if is_assigned || after.starts_with(':') && !after.starts_with("::") {
        // A field has a type or a modifier; an argument or a key has neither.
        let is_field =
            !is_assigned && (is_modified || after.ends_with(';') && !after.contains('('));
        return ((is_outermost && is_assigned || is_constant(word) || is_field) && !is_borrowed)
            .then_some(word);
    }
    if after.contains("`json:") || after.contains("`toml:") || after.contains("`yaml:") {
        return Some(word);
    }
    // A function or method of the C family: words, a name, parameters and a body.
    let (head, parameters) = line.trim().split_once('(')?;
    let is_in_type = |c| is_in_identifier(c) || " <>[]*&:,?".contains(c);
    let has_body = parameters.ends_with('{')
        && parameters.contains(')')
        && !parameters.contains("=>")
        && !parameters.contains(['"', '\''])
        && !parameters.contains("func");
    let is_declared =
        is_modified && head.contains(' ') || is_outermost && head.trim().contains(' ');
    let name = head.trim_end().rsplit(|c| !is_in_identifier(c)).next()?;
    (head.chars().all(is_in_type)
        && (has_body || is_declared && !head.ends_with(' '))
        && !name.is_empty())
    .then_some(name)
}

/// The package that a line imports from, unless that is a file beside it.
pub(crate) fn imported(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['>', ' ']);
    let rest =
        ["import ", "from ", "use ", "} from "].iter().find_map(|lead| line.strip_prefix(lead))?;
    let name = match strings(rest).next() {
        Some((_, source)) if source.starts_with(['.', '~', '/']) || source.starts_with("@/") => "",
        // A scope or a host comes before the package's own name.
        Some((_, source)) if source.starts_with('@') => source.split('/').nth(1)?,
        Some((_, source)) if source.contains('.') => source.split('/').nth(2)?,
        Some((_, source)) => source.split('/').next()?,
        None => split_while(rest, is_in_identifier).0,
    };
    (!["", "crate", "super", "self", "com", "org", "io", "type"].contains(&name)).then_some(name)
}

/// The quoted strings of a line, each with the text before it.
pub(crate) fn strings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text.get(at..)?.find(['"', '\''])?;
        let (before, rest) = text.split_at(start);
        let (quote, rest) = rest.split_at(1);
        let string = rest.split_once(quote).map_or("", |(string, _)| string);
        at = start
            + 1
            + if string.is_empty() {
                usize::from(rest.starts_with(quote))
            } else {
                string.len() + 1
            };
        Some((before, string))
    })
}

/// Flags, subcommands, variables of the environment and serialised fields.
fn in_strings(line: Line<'_>, names: &mut Vec<Name>) {
    let text = line.text.trim();
    // An arm of a shell's `case`.
    if let Some((arm, _)) = text.split_once(')')
        && arm.chars().all(|c| is_in_word(c) || "|=* ".contains(c))
        && !line.above.trim_end().ends_with([',', '('])
    {
        for word in arm.split('|').map(|word| word.trim().trim_end_matches(['=', '*'])) {
            let (kind, word) =
                word.strip_prefix("--").map_or((Kind::Subcommand, word), |flag| (Kind::Flag, flag));
            names.extend(is_command_word(word).then(|| (kind, word.into())));
        }
    }
    for (index, (before, string)) in strings(text).enumerate() {
        let is_listed = text.starts_with(['"', '\'']);
        let before = if is_listed { line.above.trim() } else { before }.to_lowercase();
        let is_arm = is_listed && text.contains(" =>");
        let has = |calls: &[&str]| calls.iter().any(|call| before.contains(call));
        let lead = before.trim_end_matches([' ', '=']);
        let follows = |call: &&str| before.ends_with(*call) || lead.ends_with(*call);
        let word = string.split(' ').next().unwrap_or_default();
        if string.starts_with('-') && (is_arm || has(&DASHED)) {
            let flags = string.split([' ', ',', '/', '=']).filter_map(|one| one.strip_prefix("--"));
            names.extend(flags.filter(|f| is_command_word(f)).map(|f| (Kind::Flag, f.into())));
        } else if index == 0 && is_command_word(string) && has(&UNDASHED) {
            names.push((Kind::Flag, string.into()));
        } else if is_command_word(word) && (is_arm || COMMANDS.iter().any(follows)) {
            names.push((Kind::Subcommand, word.into()));
        } else if string.chars().all(is_in_identifier)
            && (is_constant(string) && (has(&["env"]) || lead.len() < before.trim_end().len())
                || is_compound(string) && ["json:", "toml:", "yaml:", "rename"].iter().any(follows))
        {
            names.push((Kind::Symbol, string.into()));
        }
    }
    for (_, rest) in ["process.env.", "meta.env."].iter().filter_map(|lead| text.split_once(lead)) {
        let name = split_while(rest, is_in_identifier).0;
        names.extend(is_constant(name).then(|| (Kind::Symbol, name.into())));
    }
}

/// Flags and subcommands that a library names after a field, a variant or a function.
fn derived(line: Line<'_>, names: &mut Vec<Name>) {
    let (text, above) = (line.text.trim(), line.above.trim());
    let (first, rest) = split_while(text.trim_start_matches("pub "), is_in_identifier);
    let is_long = above.starts_with("#[") && above.contains("long") && !above.contains("long = ")
        || above == ")]";
    if rest.starts_with(':') && (is_long || rest.contains("Option(")) && !first.is_empty() {
        names.push((Kind::Flag, kebab(first)));
    }
    let is_of_commands = line.section.contains("enum ")
        && ["Command", "command", "Cmd"].iter().any(|word| line.section.contains(word));
    if is_of_commands && first.starts_with(char::is_uppercase) {
        names.push((Kind::Subcommand, kebab(first)));
    } else if above.starts_with('@') && text.contains("def ") && !above.contains("command(\"") {
        let is_command = above.contains("command") || above.contains("click.");
        names.extend(symbol(text).filter(|_| is_command).map(|f| (Kind::Subcommand, kebab(f))));
    }
}
