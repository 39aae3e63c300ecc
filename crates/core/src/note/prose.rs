//! Markdown as plain words, for titles and descriptions.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::slice;

/// The words of `markdown` on their lines, without markup, link targets or code blocks.
pub fn prose(markdown: &str) -> String {
    let (mut words, mut in_code) = (String::new(), false);
    // No mathematics and no strikethrough: without their marks, the words would say something else.
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_WIKILINKS).into_offset_iter() {
        // Underscores are more often part of a name, such as __init__.py, than emphasis.
        let is_name = slice(markdown, range).starts_with('_');
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            _ if in_code => {}
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) | Event::Html(text) => {
                words += &text
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_name => words += "_",
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_name => words += "__",
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Item)
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => words += "\n",
            _ => {}
        }
    }
    words.trim().into()
}
