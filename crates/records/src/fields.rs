//! Sets fields of a note's frontmatter, and keeps every other byte.

use rutter_context::{Cause, Error, View};
use rutter_core::{frontmatter, path};
use serde_json::Value;

/// Fields to set, in order.
#[derive(Default)]
pub struct Fields(Vec<(String, Option<Value>)>);

impl Fields {
    pub fn set(&mut self, name: &str, value: Option<impl Into<Value>>) {
        self.0.extend(value.map(|value| (name.to_owned(), Some(value.into()))));
    }

    pub fn set_list(&mut self, name: &str, items: Vec<String>) {
        self.set(name, Some(items).filter(|items| !items.is_empty()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn unset(&mut self, name: &str) {
        self.0.push((name.into(), None));
    }

    pub fn apply(&self, file: &str, text: &str) -> Result<String, Error> {
        let refuse = |reason: String| {
            Cause::FrontmatterInvalid
                .error(format!("cannot edit {file}: {reason}"))
                .hint("nothing was changed")
        };
        if !path::is_markdown(file) {
            return Err(refuse("only Markdown has fields".into()));
        }
        let set = |text: String, (name, value): &(String, Option<Value>)| {
            frontmatter::set(&text, name, value.as_ref())
        };
        self.0.iter().try_fold(text.to_owned(), set).map_err(|error| refuse(error.to_string()))
    }
}

pub fn text_of(view: &View, file: &str) -> Result<String, Error> {
    view.text(file)
        .ok_or_else(|| Cause::FileUnreadable.error(format!("{file} cannot be read as text")))
}
