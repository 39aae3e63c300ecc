//! What people write and a grammar cannot read is put in words that it can, on the same lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Conditions further out than this are not looked at.
const DEEPEST: usize = 16;
/// In lines.
const LONGEST_COMMENT: usize = 500;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap_or_else(|error| panic!("{error}"))
}

/// Only the line breaks of `text`.
fn breaks(text: &str) -> String {
    "\n".repeat(text.matches('\n').count())
}

/// Types stand in comments: `---@class`, `---@param` and `---@return`. Each becomes a call that the
/// query knows, on an added line. Also gives where those lines start.
pub fn lua(text: &str) -> (String, Vec<usize>) {
    static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?-u)^--- ?@class +(?:\(exact\) +)?(?<class>[\w.]+)",
            r"|^\s*--- ?@(?:param +(?<name>\w+)\??|return) +(?<type>[\w.|?\[\]]+(?:<[\w., \[\]]+>)?)",
        ))
    });
    static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)^(?:local +)?([\w.]+) *="));
    let (mut code, mut added, mut waiting) = (String::new(), Vec::new(), String::new());
    let is_comment = |line: &str| line.trim_start().starts_with("--");
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        code += line;
        let mut calls = String::new();
        if !is_comment(line) {
            let is_head = line.contains("function") && line.trim_end().ends_with(')');
            // With more brackets, the function may have ended on this line.
            let is_open = is_head && line.matches(')').count() == 1;
            calls = std::mem::take(&mut waiting);
            calls.truncate(if is_open { calls.len() } else { 0 });
        } else if let Some(found) = ANNOTATION.captures(line) {
            // A dot in a class's name is no step of a path.
            let part = |name| found.name(name).map(|part| part.as_str().replace('.', "_"));
            match (part("class"), part("name"), part("type")) {
                (Some(class), ..) => {
                    let next = lines.clone().take(LONGEST_COMMENT).find(|line| !is_comment(line));
                    let table = next.and_then(|line| ASSIGNED.captures(line));
                    if let Some(table) = table.filter(|table| table[1] != class) {
                        calls = format!("__class(\"{class}\", \"{}\")", &table[1]);
                    }
                }
                (.., Some(written))
                    if written.len() == 1 || ["any", "table"].contains(&&*written) => {}
                (_, Some(name), Some(written)) => {
                    waiting += &format!("__param(\"{name}\", \"{written}\")")
                }
                (.., written) => {
                    waiting += &format!("__return(\"{}\")", written.unwrap_or_default())
                }
            }
        }
        if !calls.is_empty() && line.ends_with('\n') {
            added.push(code.len());
            code += &(calls + "\n");
        }
    }
    (code, added)
}

/// A `.h` file may be C, C++ or Objective-C.
pub fn is_objective_c(header: &str) -> bool {
    let starts = ["@interface ", "@protocol ", "@class ", "#import ", "typedef NS_"];
    header.lines().any(|line| starts.iter().any(|start| line.starts_with(start)))
}

/// The grammar loses its way where `#if` cuts through a statement, so all branches are read in a row.
/// After a branch that leaves a bracket open, the others are left out, since they would open it again.
fn without_conditions(text: &str) -> String {
    // For each open `#if`: the depth of brackets before it, and whether this branch is left out.
    let (mut plain, mut open, mut depth) = (String::new(), Vec::<(isize, bool)>::new(), 0);
    let mut is_continued = false;
    for line in text.split_inclusive('\n') {
        let directive = line.trim().strip_prefix('#').unwrap_or_default().trim_start();
        let is_condition = is_continued
            || ["if", "elif", "else", "endif"].iter().any(|word| directive.starts_with(word));
        if directive.starts_with("if") {
            open.push((depth, directive == "if 0"));
        } else if directive.starts_with("endif") {
            open.pop();
        } else if let Some((before, is_left_out)) =
            open.last_mut().filter(|_| is_condition && !is_continued)
        {
            *is_left_out = *before != depth;
        }
        is_continued = is_condition && line.trim_end().ends_with('\\');
        if is_condition || open.iter().rev().take(DEEPEST).any(|&(_, is_left_out)| is_left_out) {
            plain += &breaks(line);
        } else {
            depth += line.matches(['{', '(', '[']).count() as isize;
            depth -= line.matches(['}', ')', ']']).count() as isize;
            depth += isize::from(
                ["@interface", "@implementation"].iter().any(|word| line.starts_with(word)),
            );
            depth -= isize::from(line.starts_with("@end"));
            plain += line;
        }
    }
    plain
}

/// Without conditions, and without Apple's macros: those that declare an enum, or only annotate.
pub fn objective_c(text: &str) -> Cow<'_, str> {
    static MACRO: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?-u)(?:typedef\s+)?\b(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*\([\w\s]*,\s*(?<enum>\w+)\s*\)",
            r"|(?<export>\b(?:FOUNDATION|UIKIT|APPKIT|OBJC)_(?:EXPORT|EXTERN)\b)",
            r"|(?m:^)[A-Z][A-Z0-9_]+\s+(?<declaration>@interface|@protocol)",
            r"|(?<kept>#\s*(?:define|undef|ifdef|ifndef)\s+\w+|\bNS_(?:INLINE|BLOCK_ASSERTIONS)\b)",
            r"|\b(?:NS_[A-Z_]+|API_[A-Z_]+|CF_RETURNS_\w+|UI_APPEARANCE_SELECTOR|DEPRECATED_\w*ATTRIBUTE|__deprecated\w*|__attribute__)\b",
            r"(?:[ ]?\((?:(?u:[^()])|\((?:(?u:[^()])|\((?u:[^()])*\))*\))*\))?",
        ))
    });
    let text = without_conditions(text);
    let plain = MACRO.replace_all(&text, |found: &Captures<'_>| {
        let instead = match found.name("enum") {
            Some(name) => format!("enum {}", name.as_str()),
            None if found.name("export").is_some() => "extern".into(),
            None if let Some(word) = found.name("declaration") => {
                return breaks(&found[0]) + word.as_str();
            }
            None if found.name("kept").is_some() => return found[0].into(),
            None => String::new(),
        };
        instead + &breaks(&found[0])
    });
    plain.into_owned().into()
}

/// The grammar knows neither procedures nor PL/pgSQL's statements. Each routine becomes a plain
/// function whose body holds the queries, and a `SELECT` of each condition and assignment. A dump's
/// owners, rights and data are left out.
pub fn sql(text: &str) -> Cow<'_, str> {
    static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?is-u)\bcreate\s+(?:or\s+replace\s+)?(?:function|procedure)\s+(?<head>(?u:[^;$(])+\((?u:[^;$()]|\([^;$()]*\))*\))",
            r"(?<options>(?u:[^;$])*)\$\w*\$(?<body>(?u:.)*?)\$(?:[a-z_]\w*)?\$(?u:[^;])*",
            r"|(?m:^)do\s+\$\w*\$(?<block>(?u:.)*?)\$(?:[a-z_]\w*)?\$(?u:[^;])*;",
            r"|(?<call>(?m:^)[ \t]*call\b)",
            r"|(?m:^)(?:alter\b(?u:[^;])*\bowner\s+to|grant|revoke)\b(?u:[^;])*;",
            r"|(?m:^)copy\b(?u:[^;])*\bstdin;(?u:.)*?\n\\\.|(?m:^)\\(?u:[^\n])*",
        ))
    });
    // Only the first word of each is kept, which is its name if it has one.
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i-u)([(,]\s*)(?:(?:in|out|inout|variadic) +)?(\w+)((?u:[^,()]|\([^()]*\))*)")
    });
    ROUTINE.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let gap = |from, to| breaks(text.get(from..to).unwrap_or_default());
        let (Some(head), Some(body)) = (found.name("head"), found.name("body")) else {
            return match found.name("block") {
                Some(block) => {
                    gap(whole.start(), block.start())
                        + &queries_in(block.as_str())
                        + &gap(block.end(), whole.end())
                }
                None if found.name("call").is_some() => "SELECT".into(),
                None => breaks(whole.as_str()),
            };
        };
        format!(
            "CREATE FUNCTION {}{} RETURNS int BEGIN ATOMIC SELECT 1;{}{} END{}",
            gap(whole.start(), head.start()),
            PARAMETER.replace_all(head.as_str(), |one: &Captures<'_>| {
                format!("{}\"{}\" int{}", &one[1], &one[2], breaks(&one[3]))
            }),
            gap(head.end(), body.start()),
            queries_in(body.as_str()),
            gap(body.end(), whole.end()),
        )
    })
}

fn queries_in(body: &str) -> String {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?is-u)--(?u:[^\n])*|/\*(?u:.)*?\*/|'(?u:[^'])*'|;|:=|\boperator\((?u:[^()])*\)",
            r"|\b(?:into\s+(?:strict\s+)?\w+(?:\s*,\s*\w+)*|end\s+(?:if|loop|case)|for\s+\w+\s+in|return\s+(?:query|next)|\w+)\b",
        ))
    });
    const QUERY: &str = "select insert update delete with create alter drop truncate merge";
    const EXPRESSION: &str = "if elsif elseif while perform call return execute := for";
    let starts_anew = |word: &str| QUERY.split(' ').chain([";", "execute"]).any(|it| it == word);
    // What the current statement has been found to be.
    let (mut is_kept, mut is_select, mut cases, mut passed) = (false, false, 0, 0);
    let mut queries = String::new();
    let mut pieces = PIECE.find_iter(body).peekable();
    while let Some(piece) = pieces.next() {
        let between = body.get(passed..piece.start()).unwrap_or_default();
        queries += &if is_kept { between.into() } else { breaks(between) };
        passed = piece.end();
        let word = piece.as_str().split_whitespace().next().unwrap_or_default().to_lowercase();
        let is_among = |words: &str| words.split(' ').any(|known| known == word);
        let next = pieces.peek().map_or(";".into(), |next| next.as_str().to_lowercase());
        cases += i32::from(is_kept && word == "case") - i32::from(cases > 0 && word == "end");
        let instead = if is_kept && (word == ";" || cases == 0 && is_among("then loop")) {
            is_kept = false;
            ";"
        } else if is_kept && word.starts_with("operator(") {
            "+"
        } else if is_kept && is_select && word == "into" {
            ""
        } else if is_kept || is_among(QUERY) {
            is_select = if is_kept { is_select } else { word == "select" };
            is_kept = true;
            queries += piece.as_str();
            continue;
        } else if is_among(EXPRESSION) && !starts_anew(&next) {
            (is_kept, is_select) = (true, true);
            "SELECT "
        } else {
            ""
        };
        queries += instead;
        queries += &breaks(piece.as_str());
    }
    let rest = body.get(passed..).unwrap_or_default();
    queries + &if is_kept { format!("{rest};") } else { breaks(rest) }
}
