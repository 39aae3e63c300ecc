//! A file of a vault as the page shows it: its fields and its body, with links resolved.

use rutter_context::{Links, ParsedNote, View};
use rutter_core::citation::PIN_MARK;
use rutter_core::note::Link;
use rutter_core::path;
use rutter_core::reference::Root;
use schemars::JsonSchema;
use serde::Serialize;

use crate::html;
use crate::html::{Target, escape};
use crate::image::Images;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Rendered {
    title: String,
    /// The frontmatter, without pinned citations.
    fields: Vec<Field>,
    html: String,
}

#[derive(Serialize, JsonSchema)]
struct Field {
    name: String,
    /// As HTML.
    values: Vec<String>,
}

pub(crate) struct Renderer<'a> {
    view: &'a View,
    /// How references name the view's folder.
    root: Root,
    links: Links<'a>,
    images: Images,
}

impl<'a> Renderer<'a> {
    pub fn new(view: &'a View, root: Root) -> Self {
        Self { view, root, links: Links::new(view), images: Images::default() }
    }

    pub fn file(&self, file: &str, parsed: &ParsedNote) -> Rendered {
        let ParsedNote { note, text } = parsed;
        let mut fields: Vec<Field> = Vec::new();
        for (name, value) in note.frontmatter.flatten() {
            if name == "sources" && value.contains(PIN_MARK) {
                continue;
            }
            let value = self.value(file, &value);
            match fields.last_mut().filter(|last| last.name == name) {
                Some(field) => field.values.push(value),
                None => fields.push(Field { name, values: vec![value] }),
            }
        }
        let html = if path::is_markdown(file) {
            // Frontmatter that cannot be read is shown as part of the body, so that none is hidden.
            let start = note.frontmatter.error.as_ref().map_or(note.frontmatter.body_start, |_| 0);
            html::render(text, start, &|link| self.target(file, link))
        } else {
            let line = |(line, at): (&str, u32)| {
                format!(r#"<div class="plain" data-lines="{at} {at}">{}</div>"#, escape(line))
            };
            text.lines().zip(1..).map(line).collect()
        };
        Rendered { title: note.title(file), fields, html }
    }

    /// Some Markdown that was taken from `file`.
    pub fn passage(&self, file: &str, markdown: &str) -> String {
        html::render(markdown, 0, &|link| self.target(file, link))
    }

    /// The path of the note that replaces `file`.
    pub fn successor(&self, file: &str, parsed: &ParsedNote) -> Option<&'a str> {
        self.links.target(file, &Link::wiki(&parsed.note.successor(&parsed.text)?))
    }

    fn target(&self, from: &str, link: &Link) -> Target {
        let named = match self.links.target(from, link) {
            None if link.target.is_empty() || link.target == path::stem(from) => Some(from),
            found => found,
        };
        let Some(file) = named else {
            return Target::Missing;
        };
        let image = || self.images.inline(&self.view.vault.locate(file).ok()?);
        if let Some(data) = link.embed.then(image).flatten() {
            return Target::Image(data);
        }
        let part = match &link.anchor {
            Some(block) if block.starts_with('^') => format!("#{block}"),
            Some(page) if path::is_pdf(file) && page.starts_with("page=") => format!("#{page}"),
            Some(heading) => format!("#section={}", heading.rsplit('#').next().unwrap_or(heading)),
            None => String::new(),
        };
        Target::Reference(format!("{}{file}{part}", self.root))
    }

    fn value(&self, file: &str, value: &str) -> String {
        let inside = value.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
        let ((opener, closer), label) = match inside.filter(|inside| !inside.contains("]]")) {
            Some(inside) => {
                let link = Link::wiki(value);
                (html::inward(&link, self.target(file, &link)), inside)
            }
            None if value.starts_with("https://") => (html::outward(value, false), value),
            None => return escape(value),
        };
        format!("{opener}{}{closer}", escape(label))
    }
}
