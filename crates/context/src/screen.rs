//! How a reply is dressed: colour and wrapping for a terminal, nothing for a pipe.

use anstyle::{AnsiColor, Style};
use rutter_core::text::printable;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLACE: Style = AnsiColor::Cyan.on_default();
pub const MATCH: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Pipe,
    Terminal { width: usize },
}

impl Screen {
    /// Also makes `text` safe to print, so everything that comes from a note passes through here.
    pub fn paint(&self, style: Style, text: &str) -> String {
        match self {
            Self::Pipe => printable(text).into_owned(),
            Self::Terminal { .. } => format!("{style}{}{style:#}", printable(text)),
        }
    }

    /// On a terminal, indents painted `text` and folds it to the width.
    pub fn indent(&self, text: &str, indent: &str) -> String {
        match *self {
            Self::Pipe => text.to_owned(),
            Self::Terminal { width } => textwrap::fill(
                text,
                textwrap::Options::new(width).initial_indent(indent).subsequent_indent(indent),
            ),
        }
    }
}
