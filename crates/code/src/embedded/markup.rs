//! A Vue, Svelte or Astro component as TypeScript: its scripts as they are, and each expression and
//! component in its template as a statement.

use std::ops::Range;

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";

struct Reader<'a> {
    file: &'a str,
    is_vue: bool,
    at: usize,
    code: String,
    /// How far the file's line breaks have been passed on to `code`.
    copied: usize,
    /// The open elements, and how many blocks of `code` each has opened.
    open: Vec<(&'a str, usize)>,
    has_jsx: bool,
}

/// Also gives whether the code may hold JSX.
pub fn code(language: &str, path: &str, file: &str) -> (String, bool) {
    let (is_vue, has_jsx) = (language == "Vue", language == "Astro");
    let mut reader =
        Reader { file, is_vue, at: 0, code: String::new(), copied: 0, open: Vec::new(), has_jsx };
    if has_jsx && file.trim_start_matches('\u{feff}').trim_start().starts_with("---") {
        reader.pass("---");
        let script = reader.pass("\n---");
        reader.write("", script, "");
    }
    while let Some(next) = reader.rest().find(['<', '{']) {
        reader.at += next;
        reader.markup();
    }
    while !reader.open.is_empty() {
        reader.close();
    }
    // The component itself, under a name that hides nothing which its script imports or defines.
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    let mut name = pascal_case(stem);
    let words = || reader.code.split(|c: char| !c.is_alphanumeric() && !"_/'\"".contains(c));
    if !name.starts_with(char::is_alphabetic) || words().any(|word| word == name) {
        name = format!("The{name}");
    }
    (format!("export default function {name}() {{}};{}", reader.code), reader.has_jsx)
}

fn pascal_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).map(str::chars);
    words
        .flat_map(|mut word| word.next().into_iter().flat_map(char::to_uppercase).chain(word))
        .collect()
}

fn is_path(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && text.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c))
}

impl<'a> Reader<'a> {
    fn text(&self, bytes: Range<usize>) -> &'a str {
        self.file.get(bytes).unwrap_or_default()
    }

    fn rest(&self) -> &'a str {
        self.text(self.at..self.file.len())
    }

    /// Moves past `end`, and gives what lay before it.
    fn pass(&mut self, end: &str) -> Range<usize> {
        let (start, length) = (self.at, self.rest().find(end).unwrap_or(self.rest().len()));
        self.at = self.file.len().min(start + length + end.len());
        start..start + length
    }

    fn pass_while(&mut self, goes_on: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().find(|c| !goes_on(c)).unwrap_or(self.rest().len());
        start..self.at
    }

    /// From an opening brace to past its partner. Gives what they enclose.
    fn pass_braces(&mut self) -> Range<usize> {
        let (start, mut depth) = (self.at + 1, 0);
        while let Some(next) = self.rest().find(['{', '}', '"', '\'', '`']) {
            let mark = self.text(self.at + next..self.at + next + 1);
            self.at += next + 1;
            match mark {
                "{" => depth += 1,
                "}" if depth == 1 => return start..self.at - 1,
                "}" => depth -= 1,
                // An apostrophe in a comment or in JSX starts no string.
                _ if self.text(0..self.at - 1).ends_with(char::is_alphabetic) && mark == "'" => {}
                _ => {
                    let mut is_escaped = false;
                    let end = self.rest().find(|c: char| {
                        let ends = !is_escaped && (mark.contains(c) || c == '\n' && mark != "`");
                        is_escaped = c == '\\' && !is_escaped;
                        ends
                    });
                    let is_closed =
                        |&end: &usize| self.text(self.at + end..self.at + end + 1) == mark;
                    self.at += end.filter(is_closed).map_or(0, |end| end + 1);
                }
            }
        }
        self.at = self.file.len();
        start..self.at
    }

    /// Adds some of the file to the code, on its own lines.
    fn write(&mut self, before: &str, bytes: Range<usize>, after: &str) {
        let breaks = self.text(self.copied..bytes.start).matches('\n').count();
        self.copied = self.copied.max(bytes.end);
        let text = self.text(bytes);
        // A comment on the last line would swallow what follows.
        let last = text.rfind('\n').map_or(0, |at| at + 1);
        let is_comment = |&(at, _): &(usize, _)| {
            let line = text.get(last..at).filter(|_| at >= last);
            line.is_some_and(|line| line.matches(['"', '\'', '`']).count() % 2 == 0)
        };
        let end = text.match_indices("//").find(is_comment).map_or(text.len(), |(at, _)| at);
        self.code.extend([&"\n".repeat(breaks), before, text.get(..end).unwrap_or(text), after]);
    }

    /// In a list, where a spread and a comment may stand too.
    fn expression(&mut self, bytes: Range<usize>) {
        self.write(";[", bytes, "];");
    }

    /// Opens a block in which the names of `pattern` are local, until the innermost element ends.
    fn bind(&mut self, pattern: &str, list: Option<Range<usize>>) {
        let pattern = pattern.trim().trim_start_matches('(').trim_end_matches(')');
        let pattern = pattern.split_whitespace().collect::<Vec<_>>().join(" ");
        let opening = match (list, pattern.split(',').next().map(str::trim)) {
            (Some(list), Some(first)) if is_path(first) => {
                self.write(&format!(";for (const {first} of "), list, ") ");
                let others = pattern.split_once(',').map_or("", |(_, others)| others);
                format!("{{ const [{others}] = 0;")
            }
            (list, _) => {
                list.into_iter().for_each(|list| self.expression(list));
                format!(";{{ const [{pattern}] = 0;")
            }
        };
        self.code.push_str(&opening);
        match self.open.last_mut() {
            Some((_, blocks)) => *blocks += 1,
            None => self.code.push('}'),
        }
    }

    fn close(&mut self) {
        let blocks = self.open.pop().map_or(0, |(_, blocks)| blocks);
        self.code.push_str(&"}".repeat(blocks));
    }

    fn close_up_to(&mut self, name: &str) {
        // An end tag without a start is rare, and need not be sought far.
        let found = self.open.iter().rev().take(64).position(|&(open, _)| open == name);
        (0..found.map_or(0, |inner| inner + 1)).for_each(|_| self.close());
    }

    fn markup(&mut self) {
        let rest = self.rest();
        if rest.starts_with("<!--") {
            self.pass("-->");
        } else if rest.starts_with("</") {
            let tag = self.pass(">");
            self.close_up_to(self.text(tag.start + 2..tag.end).trim());
        } else if rest.strip_prefix('<').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
            self.element();
        } else if self.is_vue && rest.starts_with("{{") {
            self.at += 2;
            let inside = self.pass("}}");
            self.expression(inside);
        } else if !self.is_vue && rest.starts_with('{') {
            self.braces();
        } else {
            self.at += 1;
        }
    }

    fn element(&mut self) {
        self.at += 1;
        let named = self.pass_while(|c| !c.is_whitespace() && !"/>".contains(c));
        let name = self.text(named.clone());
        let is_component = name.starts_with(char::is_uppercase) || name.contains('.');
        if is_component && is_path(name) {
            self.write(";", named.clone(), "();");
        } else if self.is_vue && name.contains('-') {
            self.write(&format!(";{}();", pascal_case(name)), named.start..named.start, "");
        }
        // In Vue, a block beside the template is for some other tool.
        let is_raw = ["script", "style"].contains(&name)
            || self.is_vue && self.open.is_empty() && name != "template";
        self.open.push((name, 0));
        while !self.rest().is_empty() && !self.rest().starts_with('>') {
            self.attribute(is_raw);
        }
        let tag = self.text(named.end..self.at);
        self.pass(">");
        if is_raw && !tag.ends_with('/') {
            let inside = self.pass(&format!("</{name}"));
            let is_data = ["json", "template", "importmap"]
                .iter()
                .any(|word| tag.split_once("type=").is_some_and(|(_, given)| given.contains(word)));
            if name == "script" && !is_data {
                self.has_jsx |= tag.contains("tsx") || tag.contains("jsx");
                self.write(";", inside, ";");
            }
        }
        if is_raw || tag.ends_with('/') || VOID_ELEMENTS.split(' ').any(|void| void == name) {
            self.close();
        }
    }

    fn attribute(&mut self, is_raw: bool) {
        self.pass_while(|c| c.is_whitespace() || c == '/');
        if !self.is_vue && self.rest().starts_with('{') {
            return self.braces();
        }
        let named = self.pass_while(|c| !c.is_whitespace() && !"=>/".contains(c));
        let name = self.text(named.clone());
        self.pass_while(char::is_whitespace);
        let has_value = self.rest().starts_with('=');
        if let Some((kind, rest)) = name.split_once(':').filter(|_| !is_raw) {
            let used = rest.split(['|', '.']).next().unwrap_or(rest);
            let bytes = named.start + kind.len() + 1..named.start + kind.len() + 1 + used.len();
            match kind {
                _ if !is_path(used) => {}
                "use" | "transition" | "in" | "out" | "animate" => self.write(";", bytes, "();"),
                "" | "v-bind" | "bind" | "class" if !has_value => self.expression(bytes),
                _ => {}
            }
        }
        if !has_value {
            return;
        }
        self.at += 1;
        self.pass_while(char::is_whitespace);
        let quote = ["\"", "'"].into_iter().find(|quote| self.rest().starts_with(quote));
        self.at += quote.map_or(0, str::len);
        let ends = |c: char| quote.map_or(c.is_whitespace() || c == '>', |quote| quote.contains(c));
        let (start, reads_braces) = (self.at, !(self.is_vue || self.has_jsx && quote.is_some()));
        loop {
            self.pass_while(|c| !(ends(c) || reads_braces && c == '{'));
            if !self.rest().starts_with('{') {
                break;
            }
            let inside = self.pass_braces();
            match name.starts_with("on") && is_path(self.text(inside.clone())) {
                true => self.write(";", inside, "();"),
                false => self.expression(inside),
            }
        }
        let value = start..self.at;
        self.at = self.file.len().min(self.at + quote.map_or(0, str::len));
        if self.is_vue && !is_raw {
            self.directive(name, value);
        }
    }

    /// An attribute in Vue.
    fn directive(&mut self, name: &str, value: Range<usize>) {
        let text = self.text(value.clone());
        if name == "v-for" {
            let Some(at) = [" in ", " of "].iter().find_map(|joint| text.find(joint)) else {
                return;
            };
            self.bind(
                self.text(value.start..value.start + at),
                Some(value.start + at + 4..value.end),
            );
        } else if name.starts_with('#') || name.starts_with("v-slot") || name == "slot-scope" {
            self.bind(text, None);
        } else if name.starts_with('@') || name.starts_with("v-on:") {
            self.write(";{", value, if is_path(text.trim()) { "()};" } else { "};" });
        } else if name.starts_with(':') || name.starts_with("v-") {
            self.expression(value);
        }
    }

    /// An expression in Svelte or Astro, or one of Svelte's blocks.
    fn braces(&mut self) {
        let inside = self.pass_braces();
        let text = self.text(inside.clone());
        let word = text.split_whitespace().next().unwrap_or_default();
        if !text.starts_with(['#', ':', '@', '/'])
            || text.starts_with("/*")
            || text.starts_with("//")
        {
            return self.expression(inside);
        }
        let after = inside.start + word.len()..inside.end;
        let rest = self.text(after.clone());
        let split = |joint: &str| {
            let (before, pattern) = rest.split_once(joint)?;
            Some((after.start..after.start + before.len(), pattern))
        };
        if let Some(block) = word.strip_prefix('#') {
            self.open.push((block, 0));
        }
        match (word, split(" as "), split(" then ")) {
            _ if word.starts_with('/') => self.close_up_to(word.trim_start_matches('/')),
            ("#each", Some((list, pattern)), _) => {
                let (pattern, key) = pattern.split_once('(').unwrap_or((pattern, ""));
                self.bind(pattern, Some(list));
                self.expression(
                    inside.end - key.len()..inside.end - key.len() + key.rfind(')').unwrap_or(0),
                );
            }
            ("#await", _, Some((promise, pattern))) => {
                self.expression(promise);
                self.bind(pattern, None);
            }
            ("#snippet", ..) => {
                self.write(";function ", after, " {");
                self.open.last_mut().into_iter().for_each(|(_, blocks)| *blocks += 1);
            }
            (":then" | ":catch", ..) => self.bind(rest, None),
            (":else", ..) => self
                .expression(split("if").map_or(after.end, |(before, _)| before.end + 2)..after.end),
            ("@const", ..) => self.write(";const ", after, ";"),
            _ => self.expression(after),
        }
    }
}
