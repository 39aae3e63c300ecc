//! Finds a note's headings and blocks by name, at a cost that does not grow with the note.

use std::collections::HashMap;

use super::{BlockId, Heading, Note};
use crate::secrets::PRIVATE_TAGS;
use crate::text::{LineSpan, fold, slug};

/// Places in a note's `headings` and `block_ids`, in order.
#[derive(Debug, Default)]
pub(super) struct Anchors {
    by_text: HashMap<String, Vec<usize>>,
    by_letters: HashMap<String, Vec<usize>>,
    blocks: HashMap<String, usize>,
}

impl Note {
    /// The heading called `name`, given as its text, its slug or a GitHub anchor. `Outer#Inner`
    /// names a subsection, and `name-1` the second heading of that name.
    pub fn section(&self, name: &str) -> Option<&Heading> {
        let whole = LineSpan::new(1, u32::MAX);
        self.section_within(whole, name).or_else(|| {
            let mut parts = name.split('#');
            let outer = self.section_within(whole, parts.next()?)?;
            parts.try_fold(outer, |outer, part| self.section_within(outer.section, part))
        })
    }

    /// For each heading, a name that [`section`](Self::section) takes.
    pub fn section_slugs(&self) -> Vec<String> {
        let name = |(index, heading): (usize, &Heading)| {
            let text = name_of(heading);
            let namesakes = &self.anchors().by_letters[&letters(&text)];
            match (slug(&text), namesakes.partition_point(|&other| other < index)) {
                (slug, _) if slug.is_empty() => text,
                (slug, 0) => slug,
                (slug, earlier) => format!("{slug}-{earlier}"),
            }
        };
        self.headings.iter().enumerate().map(name).collect()
    }

    pub fn block(&self, id: &str) -> Option<&BlockId> {
        self.block_ids.get(*self.anchors().blocks.get(&id.to_ascii_lowercase())?)
    }

    fn section_within(&self, span: LineSpan, name: &str) -> Option<&Heading> {
        let Anchors { by_text, by_letters, .. } = self.anchors();
        let nth = |namesakes: Option<&Vec<usize>>, skipped: usize| {
            let namesakes = namesakes?;
            let first =
                namesakes.partition_point(|&at| self.headings[at].section.start < span.start);
            let heading = &self.headings[*namesakes[first..].get(skipped)?];
            (heading.section.start <= span.end).then_some(heading)
        };
        let repeated = || {
            let (name, number) = name.rsplit_once('-')?;
            nth(by_letters.get(&letters(name)), number.parse().ok()?)
        };
        nth(by_text.get(&fold(name)), 0)
            .or_else(|| nth(by_letters.get(&letters(name)), 0))
            .or_else(repeated)
    }

    fn anchors(&self) -> &Anchors {
        self.anchors.get_or_init(|| {
            let mut anchors = Anchors::default();
            for (index, text) in self.headings.iter().map(name_of).enumerate() {
                anchors.by_text.entry(fold(&text)).or_default().push(index);
                anchors.by_letters.entry(letters(&text)).or_default().push(index);
            }
            for (index, block) in self.block_ids.iter().enumerate() {
                anchors.blocks.entry(block.id.to_ascii_lowercase()).or_insert(index);
            }
            anchors
        })
    }
}

/// Links name a heading without its tags.
fn name_of(heading: &Heading) -> String {
    heading.text.replace(PRIVATE_TAGS[0], "").replace(PRIVATE_TAGS[1], "")
}

/// Tools slug headings differently, but all keep the letters and digits.
fn letters(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}
