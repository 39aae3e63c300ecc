//! The piece of a note that is cited.

use std::ops::Range;

use rutter_core::text::LineSpan;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A heading, or a field that names the note.
    Label,
    Field,
    Body,
}

#[derive(Debug, Clone)]
pub struct Span {
    pub kind: Kind,
    pub lines: LineSpan,
    pub bytes: Range<usize>,
    /// Whether it carries on the paragraph of the span before it.
    pub continues: bool,
}
