//! What a Markdown text names that could be a part of the code, leaving out what it says of the past.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd};
use rutter_core::note::Note;
use rutter_core::text::{Lines, SYNTAX};

use crate::name::{Kind, is_compound, is_in_identifier, is_in_path, runs, split_while};
use crate::{commands, definitions, files, past};

const SHELLS: [&str; 9] =
    ["", "sh", "bash", "shell", "zsh", "console", "shell-session", "fish", "powershell"];
/// Blocks that show what happened once, and not what to write.
const OUTPUTS: [&str; 5] = ["diff", "json", "jsonl", "log", "output"];

/// A name in a text.
pub(crate) struct Mention {
    pub line: u32,
    pub kind: Kind,
    pub name: String,
    /// As the text has it.
    pub shown: String,
    /// The program of a flag or subcommand, or what a symbol is a member of.
    pub owner: Option<String>,
    /// The package from which an example in the text imports it.
    pub module: Option<String>,
    pub is_link: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Prose,
    Span,
    Shell,
    Listing,
}

#[derive(Default)]
struct Reader {
    found: Vec<Mention>,
    /// The sentences of the current paragraph, item or row, each with what it names.
    sentences: Vec<(String, Vec<Mention>)>,
    /// The last paragraph was about the past, and so is a list or a block that it introduces.
    follows_past: bool,
    /// The current block is struck out or ticked off.
    is_done: bool,
    /// The level of the heading that began a section about the past.
    past_section: Option<HeadingLevel>,
    /// For each list or table that is open: whether it is about the past.
    enclosing: Vec<bool>,
    /// What the text's own examples define.
    invented: HashSet<String>,
    /// What they import, and from where.
    imports: HashMap<String, String>,
}

pub(crate) fn mentions(file: &str, text: &str, is_manual: bool) -> Vec<Mention> {
    let note = Note::parse(file, text);
    if past::is_record(file, &note, text) || is_manual && past::is_report(file, &note, text) {
        return Vec::new();
    }
    let (lines, start) = (Lines::new(text), note.frontmatter.body_start);
    let (mut reader, mut language) = (Reader::default(), None::<String>);
    let events = Parser::new_ext(text.get(start..).unwrap_or_default(), SYNTAX).into_offset_iter();
    for (event, range) in pulldown_cmark::TextMergeWithOffset::new(events) {
        let line = lines.line_at(start + range.start);
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                reader.end_block();
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                language = Some(split_while(info, |c| c.is_alphanumeric() || c == '-').0.into());
            }
            Event::End(TagEnd::CodeBlock) => language = None,
            Event::Text(text) => match &language {
                Some(language) => reader.code_block(language, &text, line),
                None => reader.prose(&text, line),
            },
            Event::Code(_) if reader.block_text().ends_with("instead of ") => {
                reader.add("`", Vec::new())
            }
            Event::Code(code) => reader.add("`", names(&code, line, Setting::Span)),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                reader.add(" ", Vec::new());
            }
            Event::Start(Tag::Link { dest_url, link_type, .. })
                if !matches!(link_type, pulldown_cmark::LinkType::WikiLink { .. }) =>
            {
                let target = dest_url.split(['#', '?']).next().unwrap_or_default();
                let link = path(target, line).map(|one| Mention { is_link: true, ..one });
                reader.add("", link.into_iter().filter(|_| !target.contains(':')).collect());
            }
            Event::Start(Tag::Strikethrough) | Event::TaskListMarker(true) => reader.is_done = true,
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                reader.end_block();
                reader.enclosing.push(reader.follows_past);
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => {
                reader.enclosing.pop();
                reader.follows_past = false;
            }
            Event::End(TagEnd::TableHead) => {
                let head = reader.block_text().to_lowercase();
                let compares = runs(&head, char::is_alphabetic).any(|word| {
                    ["old", "before", "previous", "original", "former"].contains(&word)
                });
                reader.end_block();
                reader.enclosing.last_mut().into_iter().for_each(|is_past| *is_past |= compares);
            }
            Event::End(TagEnd::Heading(level)) => {
                reader.past_section = reader.past_section.filter(|open| *open < level);
                if past::is_title_of_record(reader.block_text().trim()) {
                    reader.past_section.get_or_insert(level);
                }
                reader.end_block();
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => reader.end_block(),
            _ => {}
        }
    }
    let Reader { mut found, invented, imports, .. } = reader;
    found.iter_mut().for_each(|one| one.module = imports.get(&one.name).cloned());
    found.retain(|one| one.kind != Kind::Symbol || !invented.contains(&one.name));
    found
}

impl Reader {
    fn add(&mut self, words: &str, names: Vec<Mention>) {
        match self.sentences.last_mut() {
            Some((text, all)) => {
                *text += words;
                all.extend(names);
            }
            None => self.sentences.push((words.into(), names)),
        }
    }

    fn block_text(&self) -> String {
        self.sentences.iter().map(|(text, _)| text.as_str()).collect()
    }

    fn is_in_past(&self) -> bool {
        self.past_section.is_some() || self.enclosing.contains(&true)
    }

    fn prose(&mut self, text: &str, line: u32) {
        for word in text.split_inclusive(' ') {
            self.add(word, names(word, line, Setting::Prose));
            if word.trim_end().ends_with(['.', '!', '?']) && word.matches('.').count() < 2 {
                self.sentences.push(Default::default());
            }
        }
    }

    fn end_block(&mut self) {
        let mut sentences = std::mem::take(&mut self.sentences);
        sentences.retain(|(text, names)| !text.trim().is_empty() || !names.is_empty());
        let mut is_past: Vec<bool> =
            sentences.iter().map(|(text, _)| past::is_about_the_past(text)).collect();
        for index in (1..sentences.len()).rev() {
            is_past[index - 1] |= is_past[index] && past::refers_back(&sentences[index].0);
        }
        if let Some((text, _)) = sentences.last() {
            let text = text.trim();
            self.follows_past = text.ends_with(':') && is_past.last() == Some(&true)
                || past::is_title_of_record(text) && text.len() < 30;
        }
        let (mut over, mut current) = (HashSet::new(), Vec::new());
        for ((_, names), is_past) in sentences.into_iter().zip(is_past) {
            match is_past {
                true => over.extend(names.into_iter().map(|one| one.name)),
                false => current.extend(names),
            }
        }
        if !std::mem::take(&mut self.is_done) && !self.is_in_past() {
            self.found.extend(current.into_iter().filter(|one| !over.contains(&one.name)));
        }
    }

    fn code_block(&mut self, language: &str, code: &str, first: u32) {
        if self.is_in_past() || self.follows_past || OUTPUTS.contains(&language) {
            return;
        }
        let has_prompts = code.lines().any(|line| line.starts_with("$ "));
        let (mut is_past, mut is_continued) = (false, false);
        for (text, line) in code.lines().zip(first..) {
            let comment = text.split_once("# ").or_else(|| text.split_once("// "));
            let says_past = comment.is_some_and(|(_, words)| {
                past::is_about_the_past(words) || past::is_title_of_record(words)
            });
            if comment.is_some_and(|(code, _)| code.trim().is_empty()) || text.trim().is_empty() {
                is_past = says_past;
            }
            let is_output = has_prompts && !text.starts_with("$ ");
            let is_shell = SHELLS.contains(&language);
            if !is_shell || language.is_empty() {
                self.invented.extend(definitions::symbol(text.trim_start()).map(String::from));
            }
            if let Some(module) = definitions::imported(text) {
                self.imports
                    .extend(runs(text, is_in_identifier).map(|name| (name.into(), module.into())));
            }
            if !(is_past || says_past || is_output) {
                let setting = if is_shell { Setting::Shell } else { Setting::Listing };
                let mut names = names(text, line, setting);
                // A line of flags belongs to a program that is named above it.
                names.retain(|one| !is_continued || one.kind != Kind::Flag);
                self.found.extend(names);
            }
            is_continued = text.ends_with('\\');
        }
    }
}

fn path(word: &str, line: u32) -> Option<Mention> {
    let shown = word.trim_end_matches('.').trim_start_matches('@');
    let name = shown.trim_start_matches("./").trim_end_matches('/');
    let is_path = shown.contains('/') || shown.contains('.');
    (is_path && !name.starts_with('/') && name.contains(char::is_alphabetic)).then(|| Mention {
        line,
        kind: Kind::Path,
        name: name.into(),
        shown: shown.into(),
        owner: None,
        module: None,
        is_link: false,
    })
}

fn names(text: &str, line: u32, setting: Setting) -> Vec<Mention> {
    let mut found = Vec::new();
    let mention = |kind, name: &str, shown: &str, owner: Option<&str>| Mention {
        line,
        kind,
        name: name.into(),
        shown: shown.into(),
        owner: owner.map(Into::into),
        module: None,
        is_link: false,
    };
    if matches!(setting, Setting::Span | Setting::Shell) {
        let parts = commands::parts(text).into_iter();
        found.extend(parts.map(|part| mention(part.kind, part.name, &part.shown, part.program)));
    }
    let is_alone = setting == Setting::Span && !text.contains(' ');
    for word in text.split_whitespace().filter(|word| !word.contains("://")) {
        let is_in_token = |c| is_in_path(c) || "(:*<>{}$~".contains(c);
        for token in runs(word, is_in_token) {
            let bare = token.trim_start_matches('(').split([':', '(']).next().unwrap_or_default();
            let is_file = bare.contains('/') || files::is_source(bare.trim_end_matches('.'));
            // A listing's paths are the reader's own, and in prose "and/or" is no path.
            let is_plain = setting == Setting::Listing
                || setting == Setting::Prose
                    && files::ending(bare.trim_end_matches('.')).is_empty()
                || !is_alone && !bare.contains('/') && setting != Setting::Span;
            found.extend(path(bare, line).filter(|_| !is_plain && bare.chars().all(is_in_path)));
            let symbols =
                if is_file { token.split_once(':').map_or("", |(_, rest)| rest) } else { token };
            let (mut rest, mut owner) = (symbols, None);
            while let Some(start) = rest.find(is_in_identifier) {
                let (before, from) = rest.split_at(start);
                let (name, after) = split_while(from, is_in_identifier);
                owner = owner.filter(|_| matches!(before, "." | "::" | "->"));
                let is_called = after.starts_with('(');
                let is_code = match setting {
                    Setting::Prose => {
                        is_called && word.contains("()") || name.trim_matches('_').contains('_')
                    }
                    Setting::Shell | Setting::Listing => is_compound(name),
                    Setting::Span => {
                        let is_type = name.starts_with(char::is_uppercase)
                            && name.contains(char::is_lowercase);
                        is_compound(name) || is_called || is_alone && is_type
                    }
                };
                if is_code && name.len() > 2 && !before.ends_with('-') && !after.starts_with('-') {
                    found.push(mention(Kind::Symbol, name, name, owner));
                }
                (rest, owner) = (after, owner.or(Some(name)));
            }
        }
    }
    found
}
