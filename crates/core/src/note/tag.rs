//! What a tag may hold, and the form in which tags are compared.

use unicode_normalization::char::is_combining_mark;

use crate::text::fold;

/// Folded, without its `#`, and without the unseen marks that choose how an emoji is drawn.
pub fn folded_tag(written: &str) -> String {
    fold(written.trim_start_matches('#')).replace(['\u{fe0e}', '\u{fe0f}'], "")
}

/// The tag that starts `text`, which follows a `#`.
pub(super) fn at_start(text: &str) -> Option<String> {
    let tag = text.split(|c| !is_in_tag(c)).next().unwrap_or_default();
    // A mark straight after `#` makes the keycap of that sign.
    let is_tag = tag.chars().any(|c| !c.is_numeric()) && !tag.starts_with(is_combining_mark);
    is_tag.then(|| folded_tag(tag))
}

/// Letters, digits, emoji and other symbols, with the joiners and flag letters that make up an emoji.
fn is_in_tag(c: char) -> bool {
    c.is_alphanumeric()
        || "_-/©®‼⁉〰〽㊗㊙\u{200c}\u{200d}".contains(c)
        || is_combining_mark(c)
        || matches!(u32::from(c), 0x20a0..=0x20cf | 0x2100..=0x2bff | 0x1f000..=0x1faff | 0xe0020..=0xe007f)
}
