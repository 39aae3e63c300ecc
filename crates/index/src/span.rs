//! The piece of a note that is cited.

use std::ops::Range;

use rutter_core::text::LineSpan;
use serde::{Deserialize, Serialize};

/// Which part of a note a span comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SpanKind {
    /// A heading, or a field that names the note.
    Label,
    Field,
    Body,
}

/// A field, heading, list item, table row or paragraph, or a piece of a long one.
#[derive(Debug, Clone)]
pub struct Span {
    pub kind: SpanKind,
    pub lines: LineSpan,
    pub bytes: Range<usize>,
    /// Whether it carries on the paragraph of the span before it.
    pub continues: bool,
}
