//! How a reply is formatted: colour and wrapping for a terminal, nothing for a pipe.

use anstyle::{AnsiColor, Style};
use rutter_core::text::printable;
use std::io::Write;
use tabwriter::TabWriter;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLACE: Style = AnsiColor::Cyan.on_default();
pub const MATCH: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();

/// Where a reply's text is shown.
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

    /// Painted `text` and a line break.
    pub fn line(&self, style: Style, text: &str) -> String {
        self.paint(style, text) + "\n"
    }

    /// Painted `rows` in columns that are two spaces apart, however wide their characters are.
    pub fn table<R: IntoIterator<Item = String>>(
        &self,
        rows: impl IntoIterator<Item = R>,
    ) -> String {
        let mut table = TabWriter::new(Vec::new()).minwidth(0).ansi(true);
        for row in rows {
            let cells: Vec<String> = row.into_iter().map(|cell| cell.replace('\t', " ")).collect();
            // Writing to memory cannot fail.
            let _ = writeln!(table, "{}", cells.join("\t"));
        }
        String::from_utf8(table.into_inner().unwrap_or_default()).unwrap_or_default()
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
