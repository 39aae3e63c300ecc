//! The open items of an agent's to-do list.

use rutter_core::text::{one_line, truncate};
use serde::{Deserialize, Serialize};

const MOST_ITEMS: usize = 100;
const MOST_SHOWN: usize = 20;
const ITEM_CHARS: usize = 300;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ToDo {
    items: Vec<Item>,
    /// Whether the agent has worked on the list in this turn.
    touched: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Item {
    id: Option<String>,
    text: String,
    open: bool,
}

impl ToDo {
    pub fn replace(&mut self, open: impl Iterator<Item = String>) {
        let item = |text: String| Item { id: None, text: short(&text), open: true };
        *self = Self { items: open.take(MOST_ITEMS).map(item).collect(), touched: true };
    }

    /// Adds or changes a numbered item.
    pub fn change(&mut self, id: String, text: Option<String>, open: Option<bool>) {
        self.touched = true;
        let (id, text) = (Some(id), text.as_deref().map(short));
        if let Some(item) = self.items.iter_mut().find(|item| item.id == id) {
            item.open = open.unwrap_or(item.open);
            item.text = text.unwrap_or_else(|| item.text.clone());
        } else if let Some(text) = text {
            if self.items.len() == MOST_ITEMS {
                self.items.remove(self.items.iter().position(|item| !item.open).unwrap_or(0));
            }
            self.items.push(Item { id, text, open: open.unwrap_or(true) });
        }
    }

    /// What is open at the end of a turn. Agents leave a list behind when the work moves on, so only
    /// a turn that touched the list reports it.
    pub fn take_news(&mut self) -> Vec<String> {
        let touched = std::mem::take(&mut self.touched);
        let open = self.items.iter().filter(|item| touched && item.open && !item.text.is_empty());
        open.take(MOST_SHOWN).map(|item| item.text.clone()).collect()
    }
}

fn short(text: &str) -> String {
    truncate(&one_line(text), ITEM_CHARS).into_owned()
}
