//! Reads the text of a query file.

use std::sync::OnceLock;

use tree_sitter::Language;

use super::{Kind, Pattern, Predicate, Shape, Step, Test};

pub(super) struct Reader<'a> {
    grammar: &'a Language,
    rest: &'static str,
    predicates: Vec<Predicate>,
    settings: Vec<(&'static str, &'static str)>,
}

impl<'a> Reader<'a> {
    pub fn new(grammar: &'a Language, text: &'static str) -> Self {
        Self { grammar, rest: text, predicates: Vec::new(), settings: Vec::new() }
    }

    pub fn pattern(&mut self) -> Result<Option<Pattern>, String> {
        if self.peek().is_empty() {
            return Ok(None);
        }
        let line = self.rest.lines().next().unwrap_or_default();
        let root = self.step().map_err(|fault| format!("{fault}, in `{line}`"))?;
        let predicates = std::mem::take(&mut self.predicates);
        Ok(Some(Pattern { root, predicates, settings: std::mem::take(&mut self.settings) }))
    }

    /// What is left, past blanks and comments.
    fn peek(&mut self) -> &'static str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        self.rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek().strip_prefix(token).map(|after| self.rest = after).is_some()
    }

    fn word(&mut self) -> Result<&'static str, String> {
        let end = self.peek().find(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if word.is_empty() { Err("a name is missing".into()) } else { Ok(word) }
    }

    /// After its opening mark, with its escapes as written.
    fn quoted(&mut self) -> Result<&'static str, String> {
        let mut is_escaped = false;
        let is_end = |c| {
            let is_end = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        };
        let text;
        (text, self.rest) = self.rest.split_once(is_end).ok_or("a string does not end")?;
        Ok(text)
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<Kind, String> {
        match self.grammar.id_for_node_kind(name, is_named) {
            0 => Err(format!("the grammar has no `{name}`")),
            id if id != u16::MAX && self.grammar.node_kind_is_supertype(id) => {
                Err(format!("`{name}` is a supertype"))
            }
            id => Ok(Kind::Only(id)),
        }
    }

    fn field(&mut self) -> Result<u16, String> {
        let name = self.word()?;
        let id = self.grammar.field_id_for_name(name);
        id.map(u16::from).ok_or(format!("the grammar has no field `{name}`"))
    }

    fn step(&mut self) -> Result<Step, String> {
        let has_field = self.peek().starts_with(char::is_alphabetic);
        let field = if has_field { self.field()? } else { 0 };
        if has_field && !self.eat(":") {
            return Err("a colon is missing".into());
        }
        let leaf = |kind| Shape::Node { kind, children: vec![], absent: vec![], is_closed: false };
        let shape = if self.eat("[") {
            let mut choices = Vec::new();
            while !self.eat("]") {
                choices.push(self.step()?);
            }
            Shape::Either(choices)
        } else if self.eat("\"") {
            let token = unescaped(self.quoted()?);
            leaf(self.kind(&token, false)?)
        } else if self.eat("_") {
            leaf(Kind::Any)
        } else if self.eat("(") {
            self.bracketed()?
        } else {
            return Err("a node is missing".into());
        };
        let mut step =
            Step { shape, field, captures: Vec::new(), is_optional: false, is_next: false };
        loop {
            if self.eat("?") {
                step.is_optional = true;
            } else if self.eat("@") {
                step.captures.push(self.word()?);
            } else {
                return Ok(step);
            }
        }
    }

    /// A node with its children, or one step with predicates.
    fn bracketed(&mut self) -> Result<Shape, String> {
        let kind = match self.peek().starts_with(['(', '[', '"']) {
            true => None,
            false => match self.word()? {
                "_" => Some(Kind::Named),
                name => Some(self.kind(name, true)?),
            },
        };
        let (mut children, mut absent, mut is_next) = (Vec::new(), Vec::new(), false);
        while !self.eat(")") {
            if self.eat("(#") {
                self.predicate()?;
            } else if self.eat(".") {
                is_next = true;
            } else if self.eat("!") {
                absent.push(self.field()?);
            } else {
                children.push(Step { is_next: std::mem::take(&mut is_next), ..self.step()? });
            }
        }
        match kind {
            Some(kind) => Ok(Shape::Node { kind, children, absent, is_closed: is_next }),
            None if children.len() == 1 => Ok(Shape::Either(children)),
            None => Err("siblings need a parent".into()),
        }
    }

    fn predicate(&mut self) -> Result<(), String> {
        let name = self.word()?;
        _ = self.eat("?") || self.eat("!");
        let capture = if self.eat("@") { self.word()? } else { "" };
        let mut words = Vec::new();
        while !self.eat(")") {
            words.push(if self.eat("\"") { self.quoted()? } else { self.word()? });
        }
        let plain = name.strip_prefix("not-");
        let test = match (plain.unwrap_or(name), &words[..]) {
            ("set", [key, value @ ..]) => {
                self.settings.push((key, value.first().unwrap_or(&"")));
                return Ok(());
            }
            ("eq" | "any-of", _) => Test::Among(words.iter().map(|it| unescaped(it)).collect()),
            ("match", [pattern]) => Test::Matches(unescaped(pattern), OnceLock::new()),
            _ => return Err(format!("`#{name}` is not known")),
        };
        self.predicates.push(Predicate { capture, test, is_wanted: plain.is_none() });
        Ok(())
    }
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        plain.push(match (c == '\\').then(|| chars.next()).flatten() {
            Some('n') => '\n',
            escaped => escaped.unwrap_or(c),
        });
    }
    plain
}
